#ifndef TRIMREG_FAST_LOCATION_H
#define TRIMREG_FAST_LOCATION_H

#include "trimmed/concentrate.h"

namespace trimreg {

// Whether the only predictor is the same on every row that can be covered.
bool is_location_problem(TableView table);

// The exact optimum of such a problem: the mean, median or midpoint of the best window of the
// sorted response.
Candidate best_location(TableView table, Trimming trimming, Engine& engine);

}  // namespace trimreg

#endif
