#ifndef TRIMREG_TRIMMED_SPAN_H
#define TRIMREG_TRIMMED_SPAN_H

#include <functional>

#include "trimmed/table.h"

namespace trimreg {

// Rank is judged with far rows shrunk to unit size. That leaves the true rank alone, and stops one
// wild row from making two columns look alike.

// The largest magnitude in a row's first columns, and at least 1.
double row_size(TableView table, std::size_t row, std::size_t columns);

struct SpanOptions {
  double tolerance = 1e-7;  // of a column's length, as in lm
  Vector rounding;          // each column's rounding error in a row; empty for none
  std::function<bool(std::size_t)> eligible = [](std::size_t /*row*/) { return true; };
};

struct Span {
  RowList rows;
  Matrix factor;  // see ordered_qr
  Vector norms;

  [[nodiscard]] bool dependent(std::size_t column) const { return factor(column, column) == 0; }
  [[nodiscard]] std::vector<Vector> free_directions() const;
};

// Adds to `rows` until they have the rank of all eligible rows. It takes one pass over the table
// for each direction that is missing, such as a rare level's.
Span span_rows(TableView table, RowList rows, const SpanOptions& options, Engine& engine);

// The same, from a sample of the rows.
Span span_of_table(TableView table, const SpanOptions& options, Engine& engine);

// A column that is not `trusted` must add clearly more than the rounding of all that it is mixed
// from.
Span span_above_rounding(TableView table, SpanOptions options, const RowList& trusted,
                         Engine& engine);

// A basis of the coefficient directions that change the fit of no eligible row.
std::vector<Vector> free_directions(TableView table, const SpanOptions& options, Engine& engine);

struct MovedRow {
  std::size_t row = 0;
  double change = 0;    // in its fitted value
  double strength = 0;  // the size of that, once the row is shrunk
};

// The rows whose fit changes, by more than rounding, along a direction of the coefficients.
std::vector<MovedRow> rows_moved_by(TableView table, const Vector& direction, Engine& engine);

}  // namespace trimreg

#endif
