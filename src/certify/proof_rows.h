#ifndef TRIMREG_CERTIFY_PROOF_ROWS_H
#define TRIMREG_CERTIFY_PROOF_ROWS_H

#include "trimmed/criterion.h"
#include "trimmed/table.h"

namespace trimreg {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

// The rows with repeats merged into weights: no box could ever tell repeats apart. They are
// shuffled, so that the first few are a fair sample. But for LMS, if many share their predictors,
// they are sorted.
Table proof_rows(TableView whole, Criterion criterion, Engine& engine);

// The rows with a predictor or response larger than this.
RowList rows_beyond(TableView table, double largest, Engine& engine);

// Scales those rows down by powers of 2 until none is, which can only lower a bound.
void shrink_rows(Table& table, double largest, Engine& engine);

// Copies a row's predictors and response.
inline void read_row(TableView table, std::size_t row, double* out) {
  for (std::size_t j = 0; j <= table.predictors; ++j) {
    out[j] = table.column(j)[row];
  }
}

}  // namespace trimreg

#endif
