#ifndef TRIMREG_TRIMMED_VERTEX_FITS_H
#define TRIMREG_TRIMMED_VERTEX_FITS_H

#include <cstdint>

#include "trimmed/table.h"

namespace trimreg {

// Marks a slot of a basis that holds no row.
constexpr std::size_t kNoRow = SIZE_MAX;

// The two fits that are linear programs, on a table with a finite response. Both start from zero
// coefficients, so a response of residuals from a nearby fit is a warm start. Directions that the
// rows leave free stay at zero.

// The least weighted sum of absolute residuals.
Vector l1_fit(TableView table, Engine& engine);

struct MinimaxFit {
  Vector coef;
  RowList reference;  // the rows that hold the largest residual up
};

// The least largest absolute residual.
MinimaxFit minimax_fit(TableView table, Engine& engine);

}  // namespace trimreg

#endif
