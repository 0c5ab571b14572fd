#ifndef TRIMREG_CERTIFY_PROOF_ROWS_H
#define TRIMREG_CERTIFY_PROOF_ROWS_H

#include "trimmed/criterion.h"
#include "trimmed/problem.h"

namespace trimreg {

// The problem's rows, remote ones included, with repeats merged into weights: no box could ever
// tell repeats apart. They are shuffled, so that the first few are a fair sample. But for LMS, if
// many share their predictors, they are sorted.
Table proof_rows(const Problem& problem, Criterion criterion, Engine& engine);

inline bool equal_predictors(TableView table, std::size_t a, std::size_t b) {
  for (std::size_t j = table.predictors; j-- > 0;) {
    if (table.column(j)[a] != table.column(j)[b]) {
      return false;
    }
  }
  return true;
}

}  // namespace trimreg

#endif
