#ifndef TRIMREG_TRIMMED_COVER_H
#define TRIMREG_TRIMMED_COVER_H

#include "trimmed/criterion.h"
#include "trimmed/table.h"

namespace trimreg {

// The rows nearest a fit: exactly those of `table` with |residual| <= limit. Where a row is covered
// in part, `table` gives it only that part of its weight.
struct Cover {
  TableView table;
  const double* residuals = nullptr;
  double limit = 0;  // infinite if too few residuals are finite
  Buffer own_weights;

  [[nodiscard]] RowList rows(Engine& engine) const;
};

// Surplus ties among the residuals are set to infinity. `hint` is a guess at the limit, or 0.
Cover cover_nearest(TableView table, Trimming trimming, double* residuals, Engine& engine,
                    double hint = 0);

double cost_of(const Cover& cover, Criterion criterion, Engine& engine);

}  // namespace trimreg

#endif
