// The exchange algorithm: the dual simplex method for "least t with |residual| <= t on every row".

#include <algorithm>
#include <cmath>
#include <optional>

#include "linalg/basis.h"
#include "trimmed/vertex_fits.h"

namespace trimreg {
namespace {

// The unknowns are the coefficients and then t. An equation puts one row at +t or at -t.
class Reference {
 public:
  explicit Reference(std::size_t predictors)
      : basis_(predictors + 1), rows_(predictors + 1, kNoRow), multipliers_(predictors + 1) {
    multipliers_.back() = 1;
  }

  void solve(Vector& solution) const { basis_.solve(solution); }

  [[nodiscard]] RowList rows() const {
    constexpr double kIdle = 1e-9;
    RowList rows;
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      if (rows_[k] != kNoRow && multipliers_[k] > kIdle) {
        rows.push_back(rows_[k]);
      }
    }
    return rows;
  }

  bool admit(std::size_t row, const Vector& left, double target) {
    constexpr double kNudge = 1e-14;  // keeps multipliers apart from 0, where ties would cycle
    const Vector& shares = basis_.express(left);
    std::optional<std::size_t> slot = unused_slot(shares);
    double entering = 0;
    if (!slot) {
      entering = kInfinity;
      for (std::size_t k = 0; k < rows_.size(); ++k) {
        if (!unused(k) && shares[k] > 0 && multipliers_[k] < entering * shares[k] &&
            basis_.can_replace(k)) {
          entering = multipliers_[k] / shares[k];
          slot = k;
        }
      }
    }
    if (!slot) {
      return false;
    }
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      multipliers_[k] = std::max(multipliers_[k] - entering * shares[k], 0.0);
    }
    multipliers_[*slot] =
        entering + kNudge * (1 + random_.uniform()) / largest_size(left.data(), left.size());
    rows_[*slot] = row;
    basis_.replace(*slot, target);
    return true;
  }

 private:
  [[nodiscard]] bool unused(std::size_t slot) const {
    return rows_[slot] == kNoRow && slot + 1 < rows_.size();
  }

  [[nodiscard]] std::optional<std::size_t> unused_slot(const Vector& shares) const {
    std::optional<std::size_t> best;
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      if (unused(k) && (!best || std::fabs(shares[k]) > std::fabs(shares[*best])) &&
          basis_.can_replace(k)) {
        best = k;
      }
    }
    return best;
  }

  Basis basis_;
  RowList rows_;
  Vector multipliers_;
  Random random_;
};

}  // namespace

MinimaxFit minimax_fit(TableView table, Engine& engine) {
  constexpr double kRounding = 1e-13;
  const std::size_t p = table.predictors;
  const double* y = table.column(p);
  const Kernels& kernels = engine.kernels();
  const double tolerance = kRounding * std::fabs(y[kernels.find_largest({y, table.rows, true})]);
  Reference reference(p);
  Buffer residuals(padded(table.rows));
  Vector solution(p + 1);
  Vector left(p + 1, 1);
  for (std::size_t exchanges = 1; exchanges < 100 * (p + 2); ++exchanges) {
    if (exchanges % 32 == 0 || table.rows > Chunk::kRows) {
      engine.checkpoint();
    }
    kernels.subtract_fit(table, y, solution.data(), p, residuals.data());
    const std::size_t row = kernels.find_largest({residuals.data(), table.rows, true});
    if (!(std::fabs(residuals[row]) > solution[p] + tolerance)) {
      break;
    }
    const double sign = std::copysign(1.0, residuals[row]);
    for (std::size_t j = 0; j < p; ++j) {
      left[j] = sign * table.column(j)[row];
    }
    if (!reference.admit(row, left, sign * y[row])) {
      break;
    }
    reference.solve(solution);
  }
  solution.pop_back();
  return {solution, reference.rows()};
}

}  // namespace trimreg
