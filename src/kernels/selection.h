#ifndef TRIMREG_KERNELS_SELECTION_H
#define TRIMREG_KERNELS_SELECTION_H

#include <cmath>
#include <cstddef>

#include "kernels/engine.h"

namespace trimreg {

// Ranks count from 1. A `hint` is a positive guess at the answer, or 0 for none.

// The values in (low, high], and how many lie at or below each end.
struct Bracket {
  double low = -kInfinity;
  double high = kInfinity;
  std::size_t low_count = 0;
  std::size_t high_count = 0;
  double low_weight = 0;
  double high_weight = 0;

  [[nodiscard]] std::size_t inside() const { return high_count - low_count; }
  // Whether `high` is the only number in it.
  [[nodiscard]] bool is_tie() const { return low == std::nextafter(high, -kInfinity); }
};

// A bracket around the value of this rank that holds at most `wanted` values, unless ties or wild
// spacing get in the way.
Bracket bracket_rank(Values values, std::size_t rank, std::size_t wanted, Engine& engine,
                     double hint = 0);

// The same around the value at which the weights, summed in order, reach `target`. Null weights
// are all 1.
Bracket bracket_weight(Values values, const double* weights, double target, std::size_t wanted,
                       Engine& engine, double hint = 0);

// The number and the weight of the values up to `limit`.
Tally tally(Values values, const double* weights, double limit, Engine& engine);

// The value at which the weights reach `target`, or infinity if the finite values weigh too little.
double weighted_value(Values values, const double* weights, double target, Engine& engine,
                      double hint = 0);

// The value of this rank. NaN ranks as infinity.
double nth_value(Values values, std::size_t rank, Engine& engine, double hint = 0);

// The lower of the two middle values, which is always one of the data.
inline double low_median(Values values, Engine& engine) {
  return nth_value(values, (values.size + 1) / 2, engine);
}

// A limit that exactly `covered` residuals are within. Surplus ties are set to infinity.
double cover_smallest(double* residuals, std::size_t size, std::size_t covered, Engine& engine,
                      double hint = 0);

}  // namespace trimreg

#endif
