#ifndef TRIMREG_PARTITIONED_DESCEND_H
#define TRIMREG_PARTITIONED_DESCEND_H

#include "partitioned/rounds.h"

namespace trimreg {

struct Descended {
  Candidate fit;
  bool settled = true;
};

// The size of a residual that is only rounding, near these coefficients.
using Rounding = std::function<double(const Vector&)>;

// The standard error of a share of the rows, as the sample estimates it.
double share_error(const Rounds& rounds, double share);

// The residual size that this share of the sample is within.
double sample_quantile(const Rounds& rounds, const Vector& coef, double share, Engine& engine);

// C-steps on all the rows, from a fit to the sample to a fixed point. Each round takes as many as
// its band allows. An exact fit ends them at once, and so do gains too slow to reach the cost
// `to_beat`.
Descended descend(Rounds& rounds, double covered, Vector coef, double to_beat,
                  const Rounding& rounding, Engine& engine);

}  // namespace trimreg

#endif
