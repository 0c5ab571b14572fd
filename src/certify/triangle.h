#ifndef TRIMREG_CERTIFY_TRIANGLE_H
#define TRIMREG_CERTIFY_TRIANGLE_H

#include "linalg/matrix.h"

namespace trimreg {

// Least squares that takes one row at a time, by Givens rotations. A row is its predictors and then
// its response. No square of the data is formed, so values near 1e300 are safe.
class Triangle {
 public:
  explicit Triangle(std::size_t unknowns) : unknowns_(unknowns), factor_(unknowns + 1, unknowns) {}

  // At most how much the row would add to the sum of squares; rounding is taken off. Both
  // functions overwrite the row.
  double increase(double* row, double weight) const;
  void add(double* row, double weight);

  // Unknowns that no row has fixed are 0.
  [[nodiscard]] Vector solve() const;

 private:
  std::size_t unknowns_;
  Matrix factor_;  // column j is row j of the triangular factor
};

}  // namespace trimreg

#endif
