#ifndef TRIMREG_SWEEP_SLABS_H
#define TRIMREG_SWEEP_SLABS_H

#include <functional>

#include "trimmed/concentrate.h"

namespace trimreg {

// The number of slabs grows as 1 / eps.
constexpr double kLeastSlabEps = 1e-3;

struct SlabOptions {
  std::size_t intercept = 0;  // the predictor that is constant
  double eps = 0;
  double failure = 0;
  Random random;
};

struct SlabResult {
  double probable_bound = 0;  // above the optimum with a chance of at most `failure`
  bool finished = false;
};

// Theorem 3 of Mount et al., for LTS and LTA. `improve` is handed each fit that is found, and
// returns the best so far, with the cost 0 if it is exact. The search ends once that costs at most
// 1 + eps times the bound, or when rounding or time stops it.
SlabResult search_slabs(TableView table, Trimming trimming, const SlabOptions& options,
                        Candidate best, const std::function<Candidate(const Vector&)>& improve,
                        Engine& engine);

// An estimate, for one thread.
double slab_seconds(TableView table, Trimming trimming, const SlabOptions& options);

}  // namespace trimreg

#endif
