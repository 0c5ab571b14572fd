#ifndef TRIMREG_FIT_CERTIFY_H
#define TRIMREG_FIT_CERTIFY_H

#include "certify/prove.h"

namespace trimreg {

enum class Algorithm { kAuto, kBranch, kSubsets };

struct CertifyOptions {
  Algorithm algorithm = Algorithm::kAuto;
  Tolerance tolerance;
};

// Improves on `first` by the algorithm asked for, until it is within the tolerance of the optimum.
Certificate certify(const Problem& problem, Trimming trimming, const Vector& first,
                    const CertifyOptions& options, Engine& engine);

}  // namespace trimreg

#endif
