#include "fit/certify.h"

namespace trimreg {

Certificate certify(const Problem& problem, Trimming trimming, const Vector& first,
                    const CertifyOptions& options, Engine& engine) {
  ProofOptions proof;
  proof.branch = options.algorithm != Algorithm::kSubsets;
  proof.subsets = options.algorithm != Algorithm::kBranch;
  proof.tolerance = options.tolerance;
  return prove(problem, trimming, first, proof, engine);
}

}  // namespace trimreg
