#ifndef TRIMREG_TRIMMED_LEVERAGES_H
#define TRIMREG_TRIMMED_LEVERAGES_H

#include "trimmed/problem.h"

namespace trimreg {

// Writes the squared length of each of the user's rows times `factor`. The response is not read,
// nor is a column whose row of `factor` is 0; NaN in any other is passed on.
void squared_lengths(const Dataset& data, const Matrix& factor, double* out, Engine& engine);

}  // namespace trimreg

#endif
