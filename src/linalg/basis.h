#ifndef TRIMREG_LINALG_BASIS_H
#define TRIMREG_LINALG_BASIS_H

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/matrix.h"

namespace trimreg {

inline double largest_size(const double* values, std::size_t size) {
  double largest = 0;
  for (std::size_t j = 0; j < size; ++j) {
    largest = std::max(largest, std::fabs(values[j]));
  }
  return largest;
}

// A square system whose equations are exchanged one at a time, as in the simplex method. Slot k
// starts with the equation "unknown k is 0".
class Basis {
 public:
  explicit Basis(std::size_t order) : inverse_(order, order), targets_(order), shares_(order) {
    for (std::size_t k = 0; k < order; ++k) {
      inverse_(k, k) = 1;
    }
  }

  // The move that raises this slot's left side by 1, and leaves the others alone.
  [[nodiscard]] const double* direction(std::size_t slot) const { return inverse_.column(slot); }

  void solve(Vector& solution) const {
    std::fill(solution.begin(), solution.end(), 0);
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      add_scaled(solution, targets_[k], direction(k));
    }
  }

  // A left side, as a combination of those in the slots.
  const Vector& express(const Vector& left) {
    for (std::size_t k = 0; k < shares_.size(); ++k) {
      shares_[k] = std::inner_product(left.begin(), left.end(), direction(k), 0.0);
    }
    left_size_ = largest_size(left.data(), left.size());
    return shares_;
  }

  // Whether the side last expressed has a share in this slot that is more than rounding.
  [[nodiscard]] bool can_replace(std::size_t slot) const {
    constexpr double kRounding = 1e-11;
    return std::fabs(shares_[slot]) >
           kRounding * left_size_ * largest_size(direction(slot), shares_.size());
  }

  // Puts in a slot the equation "the side last expressed is `target`".
  void replace(std::size_t slot, double target) {
    const std::size_t order = shares_.size();
    double* pivot = inverse_.column(slot);
    const double scale = 1 / shares_[slot];
    for (std::size_t j = 0; j < order; ++j) {
      pivot[j] *= scale;
    }
    for (std::size_t k = 0; k < order; ++k) {
      const double share = k == slot ? 0 : shares_[k];
      double* column = inverse_.column(k);
      for (std::size_t j = 0; j < order; ++j) {
        column[j] -= share * pivot[j];
      }
    }
    targets_[slot] = target;
  }

 private:
  Matrix inverse_;
  Vector targets_;
  Vector shares_;
  double left_size_ = 0;
};

}  // namespace trimreg

#endif
