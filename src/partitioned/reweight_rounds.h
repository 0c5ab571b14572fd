#ifndef TRIMREG_PARTITIONED_REWEIGHT_ROUNDS_H
#define TRIMREG_PARTITIONED_REWEIGHT_ROUNDS_H

#include "partitioned/rounds.h"

namespace trimreg {

// Least squares on the rows that reweighting keeps, even where the raw fit is to be final.
struct KeptSummary {
  SubsetFit fit;
  double scale = 0;
  bool settled = true;
};

// Runs the steps of `reweighter` on all the rows, starting from those within `cutoff` of `start`.
// Each round takes as many as its band allows.
KeptSummary reweight_in_rounds(Rounds rounds, Reweighter reweighter, Vector start, double cutoff,
                               Engine& engine);

}  // namespace trimreg

#endif
