#ifndef TRIMREG_CERTIFY_QUADRATIC_H
#define TRIMREG_CERTIFY_QUADRATIC_H

#include "linalg/matrix.h"

namespace trimreg {

// Proofs stop here: the work grows far too fast with the number of coefficients for more to matter.
constexpr std::size_t kMostProvedPredictors = 64;

// A part of the range from -1 to 1.
struct Stretch {
  double low;
  double high;

  [[nodiscard]] double share() const { return (high - low) / 2; }
};

// constant + gradient . d + d' curvature d, which need not be convex.
class Quadratic {
 public:
  Quadratic() = default;
  explicit Quadratic(std::size_t order) : order_(order), packed_(packed_size(order + 1)) {}

  double* data() { return packed_.data(); }
  [[nodiscard]] const Vector& packed() const { return packed_; }
  double& constant() { return packed_.back(); }
  [[nodiscard]] double constant() const { return packed_.back(); }
  double& gradient(std::size_t j) { return packed_[packed_index(order_, j)]; }
  double& curvature(std::size_t j, std::size_t k) {
    return packed_[j > k ? packed_index(j, k) : packed_index(k, j)];
  }

  // The same function, about the point `step`.
  void move_origin(const double* step);

  // A lower bound where each |d_j| <= halves[j]. It works harder where that could reach `target`.
  // The function is left rescaled to the unit cube, and `lowest` near its minimum there.
  // It is below the target only where each coordinate is in its `open` stretch, which is narrowed.
  double bound_on_box(const double* halves, double target, double* lowest, Stretch* open);

 private:
  void rescale(const double* halves);
  double slope_at(const double* point, std::size_t j);
  double value_at(const double* point);
  void descend(double* point, int sweeps);
  double corner_bound(const double* point, double target, Stretch* open);
  double convex_bound(double* point);

  std::size_t order_ = 0;
  Vector packed_;
};

}  // namespace trimreg

#endif
