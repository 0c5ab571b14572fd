#ifndef TRIMREG_FAST_NEARBY_H
#define TRIMREG_FAST_NEARBY_H

#include "trimmed/concentrate.h"

namespace trimreg {

// The cost has many shallow minima close together, so this restarts from small jolts of a good fit.
Candidate search_nearby(TableView table, Trimming trimming, Candidate best, Random random,
                        Engine& engine);

}  // namespace trimreg

#endif
