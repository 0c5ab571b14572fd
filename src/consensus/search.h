#ifndef TRIMREG_CONSENSUS_SEARCH_H
#define TRIMREG_CONSENSUS_SEARCH_H

#include "consensus/cloud.h"
#include "kernels/engine.h"
#include "search/branch_and_bound.h"

namespace trimreg {

// What a result may fall short by. The default is exact.
struct Leeway {
  double count_share = 0;
  double extra_width = 0;  // in the cloud's units
};

// Branch and bound on the slopes of every axis. The proof's bound is for the cloud's own width.
// It stops, unfinished, after about `most_work` multiplications.
Proof<Slab> search_slabs(const Cloud& cloud, Leeway leeway, const Slab& first, double most_work,
                         Engine& engine);

}  // namespace trimreg

#endif
