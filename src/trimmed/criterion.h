#ifndef TRIMREG_TRIMMED_CRITERION_H
#define TRIMREG_TRIMMED_CRITERION_H

#include <cmath>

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

  // The cost once every residual is multiplied by `unit`.
  [[nodiscard]] double rescaled(double cost, double unit) const {
    return criterion == Criterion::kLta ? cost * unit : cost * unit * unit;
  }
};

}  // namespace trimreg

#endif
