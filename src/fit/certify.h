#ifndef TRIMREG_FIT_CERTIFY_H
#define TRIMREG_FIT_CERTIFY_H

#include "certify/prove.h"

namespace trimreg {

enum class Algorithm { kAuto, kBranch, kSubsets, kSweep, kSlabs };

struct CertifyOptions {
  Algorithm algorithm = Algorithm::kAuto;
  Tolerance tolerance;
  double failure = 0;  // the chance that kSlabs may have of missing the tolerance
  Random random;
};

// Throws if the algorithm asked for does not cover the model, or has no hope of ending in time.
void check_feasible(const Problem& problem, Trimming trimming, const CertifyOptions& options,
                    const Engine& engine);

// Improves on `first` by the algorithm asked for, until it is within the tolerance of the optimum.
Certificate certify(const Problem& problem, Trimming trimming, const Vector& first,
                    const CertifyOptions& options, Engine& engine);

}  // namespace trimreg

#endif
