#ifndef TRIMREG_RESISTANT_MEDIANS_H
#define TRIMREG_RESISTANT_MEDIANS_H

#include <utility>

#include "kernels/selection.h"
#include "trimmed/table.h"

namespace trimreg {

// The two middle values, which are the same if the count is odd.
std::pair<double, double> middle_values(Values values, Engine& engine);

// Their mean, as in R.
double median(Values values, Engine& engine);

// The median of a fit's squared residuals.
double median_square(TableView table, const Vector& coef, Engine& engine);

// Borrowed column-major data.
struct Points {
  const double* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t factors = 0;  // the last columns, which hold the numbers of levels

  [[nodiscard]] std::size_t measured() const { return columns - factors; }
  [[nodiscard]] const double* column(std::size_t j) const { return data + j * rows; }
};

// Each measured column's median and median absolute deviation. Where that is 0, the spread is the
// median of the other deviations, or 1 if there are none.
struct ColumnScales {
  Vector medians;
  Vector spreads;

  // A limit on distances, widened to take in those that only rounding parts from it. Otherwise a
  // change of units would change which rows of a grid are taken.
  [[nodiscard]] double with_ties(double limit) const;
};

ColumnScales column_scales(Points points, Engine& engine);

// Squared Euclidean distances from a centre, with each column in units of its spread. Any two
// levels of a factor are 1 apart.
Buffer squared_distances(Points points, const Vector& centre, const Vector& spreads,
                         Engine& engine);

}  // namespace trimreg

#endif
