#ifndef TRIMREG_RESISTANT_PART_FITS_H
#define TRIMREG_RESISTANT_PART_FITS_H

#include <utility>

#include "resistant/medians.h"
#include "trimmed/problem.h"

namespace trimreg {

// Least squares on part of the rows, for the balls and the median attractor. Such a part often
// lacks a factor's level. Of the many fits that it then allows, the one taken is that which moves
// the other rows' fitted values least, as that does not depend on how the columns are coded.
class PartFits {
 public:
  // The `variables` are those from which the predictors were made.
  PartFits(const Problem& problem, Points variables, Engine& engine);

  [[nodiscard]] Points variables() const { return variables_; }
  [[nodiscard]] const ColumnScales& variable_scales() const { return variable_scales_; }
  [[nodiscard]] const ColumnScales& response_scales() const { return response_scales_; }

  // Rows so far out that they would decide any fit alone. No part starts with them, so that a
  // missing-value code acts like a value too large to be squared. They are in rising order.
  [[nodiscard]] const RowList& wild_rows() const { return wild_; }
  void leave_out_wild_rows(double* sizes) const;

  // The fit from a part's cross-products. What they leave free follows least squares on all rows.
  [[nodiscard]] Vector fit(Vector sums) const { return step(std::move(sums), whole_fit_); }
  // The fit to the rows whose residual from `coef` is at most `limit`.
  [[nodiscard]] Vector refit(Vector coef, const Buffer& residuals, double limit) const;
  // The same for the rows whose distance is at most that.
  [[nodiscard]] Vector refit_nearest(Vector coef, const double* distances, double limit) const;

 private:
  [[nodiscard]] Vector step(Vector sums, Vector move) const;

  TableView table_;
  Points variables_;
  ColumnScales variable_scales_;
  ColumnScales response_scales_;
  RowList wild_;
  Vector whole_;  // the cross-products of all other rows
  Vector whole_fit_;
  Engine& engine_;
};

}  // namespace trimreg

#endif
