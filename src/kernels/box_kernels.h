#ifndef TRIMREG_KERNELS_BOX_KERNELS_H
#define TRIMREG_KERNELS_BOX_KERNELS_H

#include <cstddef>

namespace trimreg {

// Over a box of coefficients, each row's residual stays within `reach` of its `centre` value.
// The arrays are aligned and padded, with an infinite centre on spare rows.
struct Intervals {
  const double* centre = nullptr;
  const double* reach = nullptr;
  const double* weights = nullptr;  // null for 1
  std::size_t rows = 0;
  // If not null, each row is the mean of others, whose residuals are within blur * blur_unit of its
  // own. The reach includes that.
  const double* blur = nullptr;
  double blur_unit = 0;
};

// The columns along which a box extends.
struct Axes {
  const double* const* columns = nullptr;
  std::size_t count = 0;
};

// The ends of an interval of absolute residuals, as a multiple of the reach.
constexpr double kNearEnd = -1;
constexpr double kMiddle = 0;
constexpr double kFarEnd = 1;

// Bounds on the absolute residual of the last covered row, anywhere in a box. A row is inside if it
// is never above `low`, outside if it is always above `high`, and otherwise open.
struct Threshold {
  double low = 0;
  double high = 0;
};

// A parabola for each row, in the change of its residual.
enum class Terms {
  kBelowSquares,   // below min(r^2, t^2) - t^2, where t is band.high
  kBelowSizes,     // below min(|r|, t) - t
  kInsideSquares,  // r^2, on the inside rows
  kInsideSizes,    // |r|, on the inside rows that keep their sign
  kSpreadOfOpen,   // the change squared, on the open rows
};

struct EndSums {
  double weight = 0;
  double sizes = 0;
  double squares = 0;
};

// The vector loops of the proofs. A "quadratic" is packed: Hessian / 2, gradient, constant.
struct BoxKernels {
  // centre = sum of columns * point, and reach = slop + sum of |columns| * halves. The columns
  // are zero on spare rows.
  void (*intervals)(Axes axes, std::size_t rows, const double* point, const double* halves,
                    double slop, double* centre, double* reach);
  // The weight of the rows whose `end` is at most the limit.
  double (*weight_within)(Intervals rows, double end, double limit);
  // The same, with the weighted sums of those ends (at least 0) and of their squares.
  EndSums (*tally_within)(Intervals rows, double end, double limit);
  // Adds the rows' weighted parabolas to a quadratic. A residual's typical change at a corner of
  // the box is `spread` times its reach: the parabolas are closest there.
  void (*add_terms)(Axes axes, Intervals rows, Terms terms, Threshold band, double spread,
                    double* sums);
};

}  // namespace trimreg

#endif
