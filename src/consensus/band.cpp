#include "consensus/band.h"

#include <algorithm>
#include <numeric>

namespace trimreg {

Band::Band(std::size_t size, std::size_t dimensions)
    : size_(size),
      dimensions_(dimensions),
      stride_((size + kPointBlock - 1) / kPointBlock * kPointBlock),
      data_(stride_ * (dimensions + 1)) {
  for (std::size_t j = 0; j <= dimensions_; ++j) {
    std::fill(column(j) + size_, column(j) + stride_, 0.0);
  }
}

Band::Band(const Band& source, const std::uint32_t* chosen, std::size_t size)
    : Band(size, source.dimensions_) {
  for (std::size_t j = 0; j <= dimensions_; ++j) {
    const double* from = source.column(j);
    double* to = column(j);
    for (std::size_t i = 0; i < size; ++i) {
      to[i] = from[chosen[i]];
    }
  }
}

Point Band::point(std::size_t i) const {
  Point point{};
  for (std::size_t j = 0; j < dimensions_; ++j) {
    point[j] = column(j)[i];
  }
  return point;
}

Point Band::difference(std::size_t i, std::size_t k) const {
  Point difference{};
  for (std::size_t j = 0; j < dimensions_; ++j) {
    difference[j] = column(j)[i] - column(j)[k];
  }
  return difference;
}

Band Band::thinned(std::size_t most) const {
  PointList chosen(std::min(most, size_));
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    chosen[k] = static_cast<std::uint32_t>((2 * k + 1) * size_ / (2 * chosen.size()));
  }
  return {*this, chosen.data(), chosen.size()};
}

Band Band::drawn(std::size_t count) const {
  const double* weights = column(dimensions_);
  const double step = std::reduce(weights, weights + size_) / static_cast<double>(count);
  PointList chosen(count);
  std::uint32_t i = 0;
  double passed = weights[0];
  for (std::size_t k = 0; k < count; ++k) {
    while (passed < (static_cast<double>(k) + 0.5) * step) {
      passed += weights[++i];
    }
    chosen[k] = i;
  }
  return {*this, chosen.data(), count};
}

Point median_point(const Band& band, std::size_t most) {
  Band sample = band.thinned(most);
  Point median{};
  for (std::size_t j = 0; j < band.dimensions(); ++j) {
    double* values = sample.column(j);
    std::nth_element(values, values + sample.size() / 2, values + sample.size());
    median[j] = values[sample.size() / 2];
  }
  return median;
}

}  // namespace trimreg
