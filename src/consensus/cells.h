#ifndef TRIMREG_CONSENSUS_CELLS_H
#define TRIMREG_CONSENSUS_CELLS_H

// A large box of slabs cannot tell near points apart, so it counts the cubes of a grid instead.
// Each layer's cubes are made of the next one's, down to the points themselves.

#include <memory>

#include "consensus/cloud.h"
#include "runtime/context.h"

namespace trimreg {

struct Cells {
  std::shared_ptr<const Band> centres;  // each with the weight of its points
  double side = 0;
  std::shared_ptr<const Cells> finer;  // null for the points themselves
  PointList starts;                    // cell k is made of starts[k] up to starts[k + 1] in `finer`
};

// Points as a layer on their own.
std::shared_ptr<const Cells> bare_points(std::shared_ptr<const Band> points);

// The coarsest layer. Few points get no other than their own.
std::shared_ptr<const Cells> stack_cells(const Cloud& cloud, Context& context);

}  // namespace trimreg

#endif
