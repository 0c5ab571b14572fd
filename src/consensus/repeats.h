#ifndef TRIMREG_CONSENSUS_REPEATS_H
#define TRIMREG_CONSENSUS_REPEATS_H

// Finds points that coincide, or that would after a shift, in linear time.

#include "consensus/band.h"
#include "runtime/context.h"

namespace trimreg {

// The user's finite coordinates, column by column.
struct Coordinates {
  const double* data = nullptr;
  std::size_t rows = 0;
  std::size_t dimensions = 0;
};

// The distinct points, weighted by their repeats.
Band merge_repeats(Coordinates coordinates, Context& context);

// A point is shadowed if one at least as heavy lies exactly `width` above it on the axis. An open
// slab cannot hold both, and bounds that know it do not stall on solid shapes.
Band shadowed_copy(const Band& band, std::size_t axis, double width, Context& context);

}  // namespace trimreg

#endif
