#include "certify/frame.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "certify/coarse_rows.h"
#include "certify/proof_rows.h"
#include "trimmed/distinct_rows.h"
#include "trimmed/span.h"
#include "trimmed/subset_fit.h"

namespace trimreg {
namespace {

// A wilder row is scaled down to this. That can only lower a bound, and its fourth power is finite.
constexpr double kWildest = 1e40;

// Roughly the standard deviation of normal errors that would give this cost.
double unit_for(const Goal& goal, double cost) {
  const double share = goal.trimming().covered / goal.total_weight();
  const double factor = goal.criterion() == Criterion::kLms ? 0.7 : 1.35;
  return goal.typical_size(cost) * factor / std::max(share, 0.05);
}

// Whether a predictor repeats values in a sample of the rows.
bool repeats_values(TableView table) {
  const Table sample(table, sample_rows(table.rows, 64, Random(0)));
  const std::size_t rows = sample.view().rows;
  for (std::size_t j = 0; j < table.predictors; ++j) {
    Vector values(sample.view().column(j), sample.view().column(j) + rows);
    std::sort(values.begin(), values.end());
    const auto distinct = std::unique(values.begin(), values.end()) - values.begin();
    const bool constant = j == 0 && distinct == 1;
    if (!constant && 4 * static_cast<std::size_t>(distinct) <= 3 * rows + 4) {
      return true;
    }
  }
  return false;
}

// Whitened in this order, a factor's levels get axes of their own. The directions in which the
// cost is flat then run along the boxes' sides, and need no splitting.
std::vector<std::size_t> sparsest_first(TableView table) {
  const std::size_t rows = table.rows;
  std::vector<std::size_t> zeros(table.predictors);
  std::vector<std::size_t> order(table.predictors);
  for (std::size_t j = 0; j < table.predictors; ++j) {
    zeros[j] = static_cast<std::size_t>(std::count(table.column(j), table.column(j) + rows, 0));
    zeros[j] = 4 * zeros[j] > rows ? zeros[j] : 0;
    order[j] = j;
  }
  std::stable_sort(order.begin(), order.end(),
                   [&zeros](std::size_t a, std::size_t b) { return zeros[a] > zeros[b]; });
  return order;
}

// F with F F' the inverse mean cross-product of the rows near the fit, from a sample of them.
Matrix whitening(TableView table, const Vector& coef, double limit, Engine& engine) {
  const Buffer residuals = residuals_of(table, coef, engine);
  RowMask near = rows_within(residuals.data(), table.rows, limit);
  // A few rows in a long tail would shrink all the others to nothing.
  constexpr double kTypical = 32;
  Buffer weights(padded(table.rows));
  for (std::size_t i = 0; i < padded(table.rows); ++i) {
    const double excess = std::max(row_size(table, i, table.predictors) / kTypical, 1.0);
    weights[i] = 1 / (excess * excess);
  }
  table.weights = weights.data();
  const SubsetFit fit = fit_subset(table, near, coef, engine);
  Matrix basis = fit.inverse_factor;
  const double root = std::sqrt(static_cast<double>(std::count(near.begin(), near.end(), 1)));
  std::for_each(basis.column(0), basis.column(basis.cols()), [root](double& v) { v *= root; });
  return basis;
}

}  // namespace

Frame::Frame(const Goal& goal, const Incumbent& centre)
    : goal_(goal),
      centre_(centre),
      unit_(unit_for(goal, centre.cost)),
      slop_(centre.rounding / unit_ / 4),
      has_ties_(repeats_values(goal.table())),
      order_(sparsest_first(goal.table())) {
  Engine& engine = goal.engine();
  const TableView source = goal.table();
  const std::size_t n = source.rows;
  const std::size_t p = source.predictors;
  Table rows = tamed(source);
  basis_ = whitening(rows.view(), in_order(centre.coef), 2.5 * unit_, engine);
  Cell cell{whitened(std::move(rows)),
            goal.trimming().covered,
            goal.total_weight(),
            {},
            Quadratic(p),
            Quadratic(p)};
  for (const Table& required : goal.required()) {
    required_.push_back(whitened(tamed(required.view())));
  }
  for (std::size_t i = 1; i < std::min(n, Chunk::kRows) && goal.criterion() == Criterion::kLms;
       ++i) {
    has_groups_ = has_groups_ || equal_predictors(source, i - 1, i);
  }
  cells_.push_back(std::make_shared<const Cell>(std::move(cell)));
  const Cell& all = *cells_.front();
  const bool exact = goal.tolerance().residual == 0 && goal.tolerance().covered == 0;
  for (CoarseRows& coarse : coarsen(all.rows.view(), exact, engine)) {
    radii_.push_back(std::move(coarse.radii));
    cells_.push_back(std::make_shared<const Cell>(Cell{std::move(coarse.means),
                                                       all.needed,
                                                       all.weight,
                                                       {},
                                                       all.inside,
                                                       all.spread,
                                                       cells_.size()}));
  }
}

Table Frame::tamed(TableView source) const {
  const std::size_t p = source.predictors;
  Table rows(source.rows, p, source.weights != nullptr);
  goal_.engine().for_each(p + 1, 8 * static_cast<double>(source.rows), [&](std::size_t j) {
    std::copy_n(source.column(j < p ? order_[j] : p), source.rows, rows.column(j));
  });
  if (source.weights != nullptr) {
    std::copy_n(source.weights, source.rows, rows.weights());
  }
  shrink_rows(rows, kWildest, goal_.engine());
  return rows;
}

// In place, from the last column back, as each needs only those before it.
Table Frame::whitened(Table rows) const {
  Engine& engine = goal_.engine();
  const TableView table = rows.view();
  const std::size_t p = table.predictors;
  const Vector coef = in_order(centre_.coef);
  for_each_chunk(table.rows, 8 * p * p, engine, [&](const Chunk& chunk) {
    const Buffer residuals = residuals_of(chunk.of(table), coef, engine);
    std::transform(residuals.data(), residuals.data() + chunk.rows, rows.response() + chunk.begin,
                   [this](double r) { return r / unit_; });
    for (std::size_t j = p; j-- > 0;) {
      engine.kernels().subtract_fit(chunk.of(table), nullptr, basis_.column(j), j + 1,
                                    rows.column(j) + chunk.begin);
    }
  });
  std::fill(rows.response() + table.rows, rows.response() + padded(table.rows), 0);
  shrink_rows(rows, kWildest, engine);
  return rows;
}

Vector Frame::in_order(const Vector& coef) const {
  Vector ordered(coef.size());
  std::transform(order_.begin(), order_.end(), ordered.begin(),
                 [&coef](std::size_t j) { return coef[j]; });
  return ordered;
}

Vector Frame::coefficients(const double* point) const {
  Vector coef = centre_.coef;
  const Vector step = multiply(basis_, point);
  for (std::size_t j = 0; j < coef.size(); ++j) {
    coef[order_[j]] += unit_ / point[coef.size()] * step[j];
  }
  return coef;
}

bool Frame::suits(const Incumbent& fit) const {
  constexpr double kFarthest = 16;
  Vector step = in_order(fit.coef);
  add_scaled(step, -1, in_order(centre_.coef).data());
  for (std::size_t j = step.size(); j-- > 0;) {  // the basis is upper triangular
    const double distance = step[j] / basis_(j, j);
    if (!(std::fabs(distance) <= kFarthest * unit_)) {
      return false;
    }
    add_scaled(step, -distance, basis_.column(j));
  }
  return unit_for(goal_, fit.cost) * kFarthest >= unit_;
}

}  // namespace trimreg
