#ifndef TRIMREG_CONSENSUS_BAND_H
#define TRIMREG_CONSENSUS_BAND_H

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/slab_views.h"
#include "runtime/buffer.h"

namespace trimreg {

using PointList = std::vector<std::uint32_t>;

// Points with whole weights, laid out for the kernels.
class Band {
 public:
  Band() = default;
  // The caller fills the columns.
  Band(std::size_t size, std::size_t dimensions);
  Band(const Band& source, const std::uint32_t* chosen, std::size_t size);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }
  [[nodiscard]] std::size_t bytes() const { return stride_ * (dimensions_ + 1) * sizeof(double); }
  [[nodiscard]] PointsView view() const { return {data_.data(), stride_, size_, dimensions_}; }

  double* column(std::size_t j) { return data_.data() + j * stride_; }
  [[nodiscard]] const double* column(std::size_t j) const { return data_.data() + j * stride_; }
  // Negative for a shadowed point; see repeats.h.
  double* signed_weights() { return column(dimensions_); }
  [[nodiscard]] double weight(std::size_t i) const { return std::fabs(column(dimensions_)[i]); }

  [[nodiscard]] Point point(std::size_t i) const;
  // Point i minus point k.
  [[nodiscard]] Point difference(std::size_t i, std::size_t k) const;
  // At most `most` points, evenly spaced in the list.
  [[nodiscard]] Band thinned(std::size_t most) const;

  // `count` points, evenly spaced in weight, so that heavy ones repeat.
  [[nodiscard]] Band drawn(std::size_t count) const;

  [[nodiscard]] double level(std::size_t i, const Projection& projection) const {
    double sum = 0;
    for (std::size_t j = 0; j < dimensions_; ++j) {
      sum += projection.normal[j] * (column(j)[i] - projection.pivot[j]);
    }
    return sum;
  }

  [[nodiscard]] double radius(std::size_t i, const Projection& projection) const {
    double sum = 0;
    for (std::size_t j = 0; j < dimensions_; ++j) {
      sum += projection.sway[j] * std::fabs(column(j)[i] - projection.pivot[j]);
    }
    return sum;
  }

 private:
  std::size_t size_ = 0;
  std::size_t dimensions_ = 0;
  std::size_t stride_ = 0;
  Buffer data_;
};

constexpr std::size_t kMedianSample = 1023;

// The coordinatewise median of at most `most` points. Each value is one of the band's own.
Point median_point(const Band& band, std::size_t most);

}  // namespace trimreg

#endif
