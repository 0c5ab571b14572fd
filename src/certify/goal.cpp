#include "certify/goal.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "certify/far_rows.h"
#include "certify/proof_rows.h"
#include "kernels/selection.h"
#include "linalg/decompositions.h"

namespace trimreg {
namespace {

constexpr double kProvedGap = 1e-9;
constexpr double kRoundingUnits = 32 * kEpsilon;

}  // namespace

Goal::Goal(const Problem& problem, Trimming trimming, Tolerance tolerance, Engine& engine)
    : trimming_(trimming), tolerance_(tolerance), engine_(engine), near_(problem.table()) {
  if (problem.remote_rows().empty()) {
    take_rows(near_);
  } else {
    unshrunk_ = problem.with_remote_rows(false);
    take_rows(problem.with_remote_rows().view());
  }
}

Goal::Goal(const Goal& whole, const Case& part)
    : trimming_(whole.trimming_),
      tolerance_(whole.tolerance_),
      engine_(whole.engine_),
      near_(part.rows()) {
  constexpr double kRemote = 1e100;
  constexpr double kLargestShrunk = 0x1p900;
  for (const RowList& rows : part.required()) {
    required_.push_back(proof_rows(Table(near_, rows).view(), Criterion::kLts, engine_));
  }
  const RowList remote = rows_beyond(near_, kRemote, engine_);
  if (remote.empty()) {
    take_rows(near_);
    return;
  }
  const RowList all = every_row(near_.rows);
  unshrunk_ = Table(near_, all);
  near_copy_ = Table(near_, all);
  shrink_rows(near_copy_, kLargestShrunk, engine_);
  near_ = near_copy_.view();
  take_rows(near_);
  for (const std::size_t row : remote) {
    near_copy_.exclude_row(row);
  }
}

void Goal::take_rows(TableView shrunk) {
  constexpr double kWild = 1e9;
  table_ = proof_rows(shrunk, criterion(), engine_);
  wild_ = rows_beyond(table(), kWild, engine_);
  total_weight_ = trimreg::total_weight(table());
  if (criterion() != Criterion::kLms && !has_whole_weights(table(), trimming_.covered)) {
    least_share_ = weight_slack();
  }
}

bool Goal::may_cover_required(const Incumbent& fit) const {
  const double limit = Trimming{criterion(), 1}.typical_residual(fit.cost);
  return std::all_of(required_.begin(), required_.end(), [&](const Table& rows) {
    const Buffer residuals = residuals_of(rows.view(), fit.coef, engine_);
    return engine_.kernels().count_at_most({residuals.data(), rows.view().rows, true}, limit) > 0;
  });
}

double Goal::largest_size(double cost) const {
  return Trimming{criterion(), least_share_}.typical_residual(cost);
}

double Goal::lowered(double cost, double share, double rounding) const {
  const double size = typical_size(cost);
  return size > rounding ? cost * (1 - share) * loss(1 - rounding / size) : 0;
}

double Goal::cutoff(const Incumbent& best) const {
  return std::min(lowered(best.cost, kProvedGap / 2, best.rounding),
                  best.cost / (1 + tolerance_.residual) * (1 + kProvedGap / 1000));
}

bool Goal::meets(double bound, double cost, double rounding) const {
  return bound >= lowered(cost, kProvedGap * 0.9, 8 * rounding);
}

double Goal::magnitude(std::size_t row, const Vector& coef) const {
  double sum = std::fabs(table().column(coef.size())[row]);
  for (std::size_t j = 0; j < coef.size(); ++j) {
    sum += std::fabs(table().column(j)[row] * coef[j]);
  }
  return sum;
}

bool Goal::blurs(std::size_t row, const Vector& coef, const Incumbent& best) const {
  return !(8 * kRoundingUnits * magnitude(row, coef) <=
           kProvedGap / 10 * typical_size(best.cost) + 64 * best.rounding);
}

double Goal::rounding_of(const Incumbent& fit) const {
  constexpr std::size_t kEnough = 32;
  const Buffer residuals = residuals_of(table(), fit.coef, engine_);
  const double limit = 4 * typical_size(fit.cost);
  Vector sizes;
  for (std::size_t i = 0; i < table().rows && sizes.size() < kEnough; ++i) {
    if (std::fabs(residuals[i]) <= limit) {
      sizes.push_back(magnitude(i, fit.coef));
    }
  }
  // A fit through the centre has tiny terms, but its rivals' are as large as the data's spread.
  constexpr double kLeastMagnitude = 4;
  const double typical = sizes.empty() ? 0 : low_median({sizes.data(), sizes.size()}, engine_);
  return kRoundingUnits * std::max(typical, kLeastMagnitude);
}

double Goal::rounding_with_far_rows(const Incumbent& fit) const {
  constexpr double kMostShare = 1e-6;  // more is no longer rounding, but a fit that is not known
  const Buffer residuals = residuals_of(table(), fit.coef, engine_);
  const double size = typical_size(fit.cost);
  double sum = 0;
  for (std::size_t i = 0; i < table().rows; ++i) {
    sum += std::fabs(residuals[i]) <= 4 * size ? weight(i) * magnitude(i, fit.coef) : 0;
  }
  const double mean = kEpsilon / 4 * sum / trimming_.covered;
  return std::max(fit.rounding, std::fmin(mean, kMostShare * size));
}

bool Goal::covers_by_rounding(const Incumbent& fit) const {
  const double size = typical_size(fit.cost);
  return std::any_of(wild_.begin(), wild_.end(), [&](std::size_t row) {
    const double blur = kEpsilon * magnitude(row, fit.coef);
    if (!(blur > most_blur(fit) && blur < kInfinity)) {
      return false;
    }
    double residual = table().column(fit.coef.size())[row];
    for (std::size_t j = 0; j < fit.coef.size(); ++j) {
      residual -= table().column(j)[row] * fit.coef[j];
    }
    return std::fabs(residual) <= size + 4 * blur;
  });
}

Incumbent Goal::judged(const Vector& coef) const {
  Incumbent fit{coef, trimmed_cost(table(), trimming_, coef, engine_)};
  fit.rounding = rounding_of(fit);
  return fit;
}

bool Goal::offer(const Vector& coef, Incumbent& best) const {
  const double covered = tolerance_.covered > 0 ? tolerance_.covered : trimming_.covered;
  const auto cost_on = [&](TableView rows) {
    return trimmed_cost(rows, {criterion(), covered}, coef, engine_) *
           (criterion() == Criterion::kLms ? 1 : trimming_.covered / covered);
  };
  double cost = cost_on(table());
  if (cost < best.cost && unshrunk_.view().rows > 0) {
    const double seeming = std::exchange(cost, cost_on(true_table()));
    if (seeming < cost * (1 - kProvedGap / 10)) {
      give_up_on(seeming);
    }
  }
  if (!(cost < best.cost)) {
    return false;
  }
  Incumbent rival{coef, cost};
  rival.rounding = rounding_of(rival);
  // Huge coefficients that cancel can look cheap by rounding alone.
  const double size = typical_size(cost);
  const double doubt = rival.rounding - 8 * best.rounding - kProvedGap * size;
  if (size + doubt > typical_size(best.cost)) {
    return false;
  }
  if (covers_by_rounding(rival)) {
    give_up_on(cost);
    return false;
  }
  best = std::move(rival);
  return true;
}

void Goal::offer_and_concentrate(const Vector& coef, Incumbent& best) const {
  if (offer(coef, best)) {
    offer(concentrate(near_, trimming_, coef, engine_).coef, best);
  }
}

void Goal::give_up_on(double bound) const {
  double seen = abandoned_;
  while (bound < seen && !abandoned_.compare_exchange_weak(seen, bound)) {
  }
}

bool Goal::has_full_rank(Matrix rows) const {
  constexpr double kDependent = 1e-13;
  // Each row is brought to one size, so that a wild one cannot make two columns look alike.
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    double size = 1;
    for (std::size_t j = 0; j < rows.cols(); ++j) {
      size = std::max(size, std::fabs(rows(i, j)));
    }
    for (std::size_t j = 0; j < rows.cols(); ++j) {
      rows(i, j) /= size;
    }
  }
  Vector tolerances(rows.cols());
  add_scaled(tolerances, kDependent, column_norms(rows).data());
  const Matrix factor = ordered_qr(std::move(rows), tolerances, engine_);
  for (std::size_t j = 0; j < factor.cols(); ++j) {
    if (factor(j, j) == 0) {
      return false;
    }
  }
  return true;
}

bool Goal::has_full_rank(const RowList& rows) const {
  Matrix matrix(rows.size(), table().predictors);
  for (std::size_t j = 0; j < matrix.cols(); ++j) {
    const double* from = table().column(j);
    std::transform(rows.begin(), rows.end(), matrix.column(j),
                   [from](std::size_t i) { return from[i]; });
  }
  return has_full_rank(std::move(matrix));
}

}  // namespace trimreg
