#ifndef TRIMREG_TRIMMED_COLUMNS_H
#define TRIMREG_TRIMMED_COLUMNS_H

// What the user's columns are like, before any is scaled.

#include "trimmed/problem.h"

namespace trimreg {

// Centring leaves the model unchanged only if it can fit a constant: by a constant column, or by a
// run of indicators that adds up to one, as a factor gives when there is no intercept.
Vector find_constant(const Dataset& data);

// The lower quartile of the non-zero distances from the centre, in a sample where that has any.
// Only its order of magnitude matters, and a quartile is safe from a sample of mostly outliers.
double robust_spread(const double* x, std::size_t rows, double centre, const RowList& sample,
                     Engine& engine);

// Of the sizes of a column's values, zeros aside.
struct Magnitude {
  double size = 0;
  double remoteness = 0;  // that size over their spread, or 0 if they are all equal
  bool has_gaps = false;  // there are zeros, or both signs
};

Magnitude magnitude_of(const double* x, std::size_t rows, Engine& engine);

}  // namespace trimreg

#endif
