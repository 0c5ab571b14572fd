#ifndef TRIMREG_PARTITIONED_STARTS_H
#define TRIMREG_PARTITIONED_STARTS_H

#include "fit/trimmed_fit.h"
#include "partitioned/rounds.h"

namespace trimreg {

// What to cover in the sample, for this share of all the rows.
double sample_coverage(TableView sample, double share, Engine& engine);

// The best fit to the sample, and any unlike it that the sample cannot rule out as the best for all
// the rows. `options` describe the fit to all the rows.
std::vector<Vector> find_starts(const Problem& sample, FitOptions options, const Rounds& rounds,
                                const Rounding& rounding, Engine& engine);

}  // namespace trimreg

#endif
