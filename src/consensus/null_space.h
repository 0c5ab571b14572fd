#ifndef TRIMREG_CONSENSUS_NULL_SPACE_H
#define TRIMREG_CONSENSUS_NULL_SPACE_H

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/slab_views.h"

namespace trimreg {

__extension__ using Wide = __int128;

// The normals that are orthogonal to the vectors added so far. With `Wide` it is exact: Bareiss's
// fraction-free elimination, on whole-numbered vectors.
template <class Number>
class NullSpace {
 public:
  using Normal = std::array<Number, kMostDimensions>;

  explicit NullSpace(std::size_t dimensions) : dimensions_(dimensions), size_(dimensions) {
    for (std::size_t j = 0; j < dimensions; ++j) {
      basis_[j].fill(0);
      basis_[j][j] = 1;
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Normal& normal() const { return basis_[size_ - 1]; }
  // The direction that the last successful add() took away.
  [[nodiscard]] const Normal& removed() const { return basis_[size_]; }

  // Whether `vector` was independent of the earlier ones.
  bool add(const Point& vector) {
    Normal products{};
    std::size_t pivot = 0;
    for (std::size_t k = 0; k < size_; ++k) {
      products[k] = product(basis_[k], vector);
      pivot = magnitude(products[k]) > magnitude(products[pivot]) ? k : pivot;
    }
    if (products[pivot] == 0) {
      return false;
    }
    --size_;
    std::swap(basis_[pivot], basis_[size_]);
    std::swap(products[pivot], products[size_]);
    for (std::size_t k = 0; k < size_; ++k) {
      for (std::size_t j = 0; j < dimensions_; ++j) {
        if constexpr (kExact) {
          const Number entry = products[size_] * basis_[k][j] - products[k] * removed()[j];
          basis_[k][j] = divisor_ == 1 ? entry : entry / divisor_;
        } else {
          basis_[k][j] -= products[k] / products[size_] * removed()[j];
        }
      }
    }
    divisor_ = products[size_];
    return true;
  }

  // In floating point, a product that is all rounding is 0.
  [[nodiscard]] Number product(const Normal& normal, const Point& vector) const {
    Number sum = 0;
    if constexpr (kExact) {
      for (std::size_t j = 0; j < dimensions_; ++j) {
        sum += normal[j] * static_cast<std::int64_t>(vector[j]);
      }
      return sum;
    } else {
      Number terms = 0;
      for (std::size_t j = 0; j < dimensions_; ++j) {
        sum += normal[j] * vector[j];
        terms += magnitude(normal[j] * vector[j]);
      }
      return magnitude(sum) > 0x1p-48 * terms ? sum : 0;
    }
  }

  static Number magnitude(Number value) { return value < 0 ? -value : value; }

 private:
  static constexpr bool kExact = !std::is_same_v<Number, double>;

  std::size_t dimensions_;
  std::size_t size_;
  Number divisor_ = 1;
  std::array<Normal, kMostDimensions> basis_;  // filled only as far as it is used
};

}  // namespace trimreg

#endif
