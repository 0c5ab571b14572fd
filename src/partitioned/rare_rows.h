#ifndef TRIMREG_PARTITIONED_RARE_ROWS_H
#define TRIMREG_PARTITIONED_RARE_ROWS_H

#include "trimmed/problem.h"

namespace trimreg {

// A uniform sample misses the few rows that a rare level's effect rests on. Those are the rows of
// high leverage, so they are drawn with a chance in proportion to it. That gives every direction of
// the coefficients some hundreds of rows, or all that it has.
//
// The data's first column must be constant. `scaling` is that of the uniform sample's problem.

// Whether the uniform sample has enough rows in every direction as it is.
bool has_every_direction(const Problem& sample, Engine& engine);

// The rows' part of the cross-products from which leverages come.
Vector spread_sums(const Dataset& data, const Scaling& scaling, Engine& engine);

// F, with F F' the inverse of the total of those.
Matrix spread_factor(Vector sums, std::size_t columns);

// Each row's chance of being drawn for its leverage.
Vector rare_chances(const Dataset& data, const Scaling& scaling, const Matrix& inverse_factor,
                    Engine& engine);

}  // namespace trimreg

#endif
