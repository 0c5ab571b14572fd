#ifndef TRIMREG_TRIMMED_RUNNING_SUMS_H
#define TRIMREG_TRIMMED_RUNNING_SUMS_H

#include <cstdint>

#include "trimmed/table.h"

namespace trimreg {

using RowMask = std::vector<std::uint8_t>;  // 1 for the rows in a subset

RowMask rows_within(const double* residuals, std::size_t rows, double limit);

// The cross-products of a subset, with the residuals of `coef`.
Vector subset_sums(TableView table, const RowMask& subset, const Vector& coef, Engine& engine);

// Moves cross-products to the residuals of a fit `step` away.
Vector shifted(Vector sums, const Vector& step);

// The same sums for a subset that changes little from call to call: only the rows that came or
// went are read, unless that would lose digits.
class RunningSums {
 public:
  explicit RunningSums(TableView table);

  Vector of_subset(const RowMask& subset, const Vector& coef, Engine& engine);
  // For the rows with |residual| <= limit. The residuals are those of `coef`.
  Vector within(const double* residuals, double limit, const Vector& coef, Engine& engine);

 private:
  bool update(const RowMask& subset, const Vector& coef, Engine& engine);
  void restart(Vector sums);
  void note_peaks();

  TableView table_;
  bool pays_;
  RowMask subset_;
  Vector coef_;
  Vector sums_;
  Vector peaks_;  // the most that each sum of squares has held since it was made afresh
};

}  // namespace trimreg

#endif
