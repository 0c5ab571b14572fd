#ifndef TRIMREG_CONSENSUS_CROSSINGS_H
#define TRIMREG_CONSENSUS_CROSSINGS_H

// Splitting never closes a box around a tie, and grids are full of ties. But a set of points is
// thinnest at a normal that makes several of them level with each other. So a small box is settled
// by the pairs whose order changes in it: in whole numbers by lattice.h, and otherwise by
// levelling.h.

#include <cstdint>
#include <vector>

#include "consensus/slab.h"

namespace trimreg {

struct Crossing {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

struct Crossings {
  std::vector<Crossing> pairs;
  // If not, a crowd of points stands as each one paired with its first. Those differences still
  // span all that cross.
  bool complete = true;
};

// The pairs that are level somewhere in the box. A crowd has more than `most_paired` points.
Crossings find_crossings(const Band& band, const Box& box, const Point& pivot,
                         std::size_t most_paired);

}  // namespace trimreg

#endif
