#ifndef TRIMREG_CONSENSUS_RANGE_COUNT_H
#define TRIMREG_CONSENSUS_RANGE_COUNT_H

// Theorem 3 of Aiger, Kenmochi, Talbot and Buzer. Each cell of a tree over the grid has a table of
// how many of its points lie below each plane, summed from its children's tables at half the
// angular resolution. A slab's count is the difference of two entries of the root's table.
//
// The tables are built depth first over the slopes, so only one slope of each is held at a time.

#include <optional>

#include "consensus/cloud.h"
#include "kernels/engine.h"

namespace trimreg {

struct TableSize {
  double counts = 0;  // in the root's table, for all axes
  double bytes = 0;   // held at once by one thread, at most
};

// Known at once, from the bounding box. `extra_width` is in the cloud's units.
TableSize table_size(const Cloud& cloud, double extra_width);

struct RangeCount {
  Slab slab;              // at most `extra_width` wider than asked
  bool finished = false;  // if so, no slab of the width asked holds more
};

RangeCount count_ranges(const Cloud& cloud, double extra_width, Engine& engine);

}  // namespace trimreg

#endif
