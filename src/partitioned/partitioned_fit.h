#ifndef TRIMREG_PARTITIONED_PARTITIONED_FIT_H
#define TRIMREG_PARTITIONED_PARTITIONED_FIT_H

#include "fit/trimmed_fit.h"
#include "partitioned/rounds.h"

namespace trimreg {

struct PartitionedFit {
  TrimmedFit fit;  // with no mask of rows, and always with the kept rows' least-squares fit
  double kept_weight = 0;
  double kept_squares = 0;  // about that fit
  bool settled = true;
};

// Least trimmed squares on all the partitions' rows. `sample` stands for them, with case weights
// if rows had unequal chances, and spans them. `options` describe the fit to all the rows.
PartitionedFit fit_partitioned(const Problem& sample, const Partitions& partitions,
                               const FitOptions& options, Engine& engine);

}  // namespace trimreg

#endif
