#ifndef TRIMREG_FAST_NEARBY_H
#define TRIMREG_FAST_NEARBY_H

#include "fast/pool.h"

namespace trimreg {

// The cost has many shallow minima close together, so this restarts from small jolts of a good fit.
Candidate search_nearby(TableView table, Trimming trimming, Candidate best, Random random,
                        Engine& engine);

// For LTA and LMS on a small table, where the best minimum can be a narrow one that smoothing
// hides. It smooths the pool's costs only a little, and takes many fits to their minima.
Candidate search_widely(TableView table, Trimming trimming, Pool pool, Random random,
                        Engine& engine);

}  // namespace trimreg

#endif
