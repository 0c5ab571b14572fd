#ifndef TRIMREG_CERTIFY_DISTINCT_ROWS_H
#define TRIMREG_CERTIFY_DISTINCT_ROWS_H

#include "trimmed/problem.h"

namespace trimreg {

// The problem's rows, remote ones included, with repeats merged into weights: no box could ever
// tell repeats apart. They are shuffled, so that the first few are a fair sample.
Table distinct_rows(const Problem& problem, Engine& engine);
Table distinct_rows(TableView whole, Engine& engine);

}  // namespace trimreg

#endif
