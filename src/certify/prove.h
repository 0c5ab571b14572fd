#ifndef TRIMREG_CERTIFY_PROVE_H
#define TRIMREG_CERTIFY_PROVE_H

#include "certify/goal.h"
#include "search/branch_and_bound.h"

namespace trimreg {

struct ProofOptions {
  bool branch = true;   // search boxes of coefficients
  bool subsets = true;  // search among rows; with both, whichever suits, or a race
  Tolerance tolerance;
  double most_work = kInfinity;  // stop, unfinished, after about this many multiplications
};

enum class Ending {
  kProved,   // to be within the tolerance
  kStopped,  // time or work ran out
  kBlurred,  // rounding hides some fits that could be better
};

// In the table's units.
struct Certificate {
  Candidate best;
  double lower_bound = 0;
  bool optimal = false;
  Ending ending = Ending::kProved;
  bool proved = true;  // if not, the bound holds only with high probability
};

// The first and last steps of any search for the goal.
Incumbent first_incumbent(const Goal& goal, const Vector& first);
Certificate conclude(const Goal& goal, const Vector& first, Proof<Incumbent> proof);

// Improves on `first` until it is proved to be within the tolerance of the optimum.
Certificate prove(const Problem& problem, Trimming trimming, const Vector& first,
                  const ProofOptions& options, Engine& engine);

}  // namespace trimreg

#endif
