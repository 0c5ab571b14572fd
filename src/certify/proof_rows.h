#ifndef TRIMREG_CERTIFY_PROOF_ROWS_H
#define TRIMREG_CERTIFY_PROOF_ROWS_H

#include "trimmed/criterion.h"
#include "trimmed/problem.h"

namespace trimreg {

// The problem's rows, remote ones included, with repeats merged into weights: no box could ever
// tell repeats apart. They are shuffled, so that the first few are a fair sample. But for LMS, if
// many share their predictors, they are sorted.
Table proof_rows(const Problem& problem, Criterion criterion, Engine& engine);

}  // namespace trimreg

#endif
