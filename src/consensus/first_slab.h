#ifndef TRIMREG_CONSENSUS_FIRST_SLAB_H
#define TRIMREG_CONSENSUS_FIRST_SLAB_H

#include <optional>

#include "consensus/cloud.h"
#include "kernels/engine.h"
#include "runtime/random.h"

namespace trimreg {

// A good slab, for the search to beat: the best of `starts` planes through random points, refitted
// to the points that it holds.
Slab first_slab(const Cloud& cloud, std::size_t starts, Random random, Engine& engine);

// `slab` turned to the least-squares plane of a sample of the points, unless they do not fix one.
// Its cost is not updated.
std::optional<Slab> refitted(Slab slab, const PointList& members, const Cloud& cloud);

}  // namespace trimreg

#endif
