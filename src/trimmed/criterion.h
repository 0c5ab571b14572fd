#ifndef TRIMREG_TRIMMED_CRITERION_H
#define TRIMREG_TRIMMED_CRITERION_H

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "kernels/criterion.h"

namespace trimreg {

// What a fit minimises. Without case weights, `covered` is a whole number of rows.
struct Trimming {
  Criterion criterion = Criterion::kLts;
  double covered = 0;

  // The summed weight that counts as `covered`, allowing for rounding in the sum.
  [[nodiscard]] double enough() const { return covered * (1 - 1e-12); }

  // The size of residual that gives this cost if every covered row has it.
  [[nodiscard]] double typical_residual(double cost) const {
    const double loss = criterion == Criterion::kLms ? cost : cost / covered;
    return criterion == Criterion::kLta ? loss : std::sqrt(loss);
  }

  [[nodiscard]] double cost_of_typical(double residual) const {
    return rescaled(criterion == Criterion::kLms ? 1 : covered, residual);
  }

  // The cost once every residual is multiplied by `unit`.
  [[nodiscard]] double rescaled(double cost, double unit) const {
    return criterion == Criterion::kLta ? cost * unit : cost * unit * unit;
  }

  // A fit's cost, raised by what rounding could hide. A fit that seats a factor level on a fill
  // value such as 1e20 has coefficients that cancel, and every residual can then come out as 0.
  [[nodiscard]] double cautious(double cost, const double* coef, std::size_t predictors) const {
    constexpr double kOrdinary = 1e5;
    double largest = 0;
    for (std::size_t j = 0; j < predictors; ++j) {
      largest = std::max(largest, std::fabs(coef[j]));
    }
    if (largest <= kOrdinary) {
      return cost;
    }
    const double rounding = 4 * std::numeric_limits<double>::epsilon() * largest;
    return cost_of_typical(typical_residual(cost) + rounding);
  }
};

}  // namespace trimreg

#endif
