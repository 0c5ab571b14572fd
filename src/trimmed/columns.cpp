#include "trimmed/columns.h"

#include <algorithm>
#include <cmath>

#include "kernels/selection.h"

namespace trimreg {
namespace {

bool is_indicator(const double* column, std::size_t rows) {
  return std::all_of(column, column + rows, [](double v) { return v == 0 || v == 1; });
}

// The few levels that share a value of a polynomial contrast differ by rounding, which is no
// spread.
void drop_twins(Vector& distances, double centre) {
  constexpr std::ptrdiff_t kMostTwins = 3;
  const double size = std::fabs(centre);
  const auto twins = std::partition(distances.begin(), distances.end(),
                                    [size](double distance) { return distance > 1e-12 * size; });
  if (twins == distances.begin() || twins == distances.end() ||
      *std::min_element(distances.begin(), twins) < 1e-3 * size) {
    return;
  }
  Vector values(twins, distances.end());
  std::sort(values.begin(), values.end());
  if (std::unique(values.begin(), values.end()) - values.begin() <= kMostTwins) {
    distances.erase(twins, distances.end());
  }
}

}  // namespace

Vector find_constant(const Dataset& data) {
  Vector constant(data.columns);
  for (std::size_t j = 0; j < data.columns; ++j) {
    const double* x = data.column(j);
    if (x[0] != 0 && std::all_of(x, x + data.rows, [x](double v) { return v == x[0]; })) {
      constant[j] = 1 / x[0];
      return constant;
    }
  }
  for (std::size_t first = 0; first < data.columns; ++first) {
    Vector sum(data.rows);
    std::size_t last = first;
    for (; last < data.columns && is_indicator(data.column(last), data.rows); ++last) {
      add_scaled(sum, 1, data.column(last));
      if (!is_indicator(sum.data(), data.rows)) {
        break;
      }
      if (std::find(sum.begin(), sum.end(), 0) == sum.end()) {
        std::fill_n(constant.data() + first, last + 1 - first, 1);
        return constant;
      }
    }
  }
  return {};
}

double robust_spread(const double* x, std::size_t rows, double centre, const RowList& sample,
                     Engine& engine) {
  constexpr std::size_t kEnough = 16;
  constexpr double kTiny = 1e-30;
  Vector distances;
  distances.reserve(sample.size());
  const auto consider = [&](double value) {
    if (value != centre) {
      distances.push_back(std::min(std::fabs(value - centre), kAnyFinite));
    }
  };
  for (const std::size_t row : sample) {
    consider(x[row]);
  }
  for (std::size_t row = 0; rows > sample.size() && row < rows && distances.size() < kEnough;) {
    consider(x[row++]);
  }
  if (distances.empty()) {
    return 1;
  }
  drop_twins(distances, centre);
  double spread =
      nth_value({distances.data(), distances.size()}, (distances.size() + 3) / 4, engine);
  if (spread < kTiny) {
    // A column such as exp(-d^2) is mostly dust: its few real values must not count as remote.
    const auto [low, high] = std::minmax_element(x, x + rows);
    spread = std::max({spread, kTiny * std::min(1.0, *high - *low), 1e-300});
  }
  return spread;
}

Magnitude magnitude_of(const double* x, std::size_t rows, Engine& engine) {
  Vector sizes;
  for (std::size_t row = 0; row < rows; ++row) {
    if (x[row] != 0) {
      sizes.push_back(std::fabs(x[row]));
    }
  }
  if (sizes.empty()) {
    return {};
  }
  const auto [low, high] = std::minmax_element(x, x + rows);
  Magnitude magnitude{low_median({sizes.data(), sizes.size()}, engine), 0, *low <= 0 && *high >= 0};
  if (std::adjacent_find(sizes.begin(), sizes.end(), std::not_equal_to<>()) != sizes.end()) {
    const RowList sample = sample_rows(sizes.size(), 128, Random(0));
    magnitude.remoteness =
        magnitude.size / robust_spread(sizes.data(), sizes.size(), magnitude.size, sample, engine);
  }
  return magnitude;
}

}  // namespace trimreg
