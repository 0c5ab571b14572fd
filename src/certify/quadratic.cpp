#include "certify/quadratic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "linalg/decompositions.h"

namespace trimreg {
namespace {

// Between -1 and 1, a function lies above a line that gains `rise`, plus bulge * (1 - d^2). From
// here on it has gained `shortfall`. The margin is far more than rounding.
double end_of_shortfall(double shortfall, double rise, double bulge) {
  constexpr double kMargin = 1.0 / 256;
  const double slope = rise + 4 * bulge;
  const double root = std::sqrt(std::max(slope * slope - 16 * bulge * shortfall, 0.0));
  const double end = 4 * shortfall / (slope + root) - 1 + kMargin;
  return end < 1 ? end : 1;
}

}  // namespace

double Quadratic::slope_at(const double* point, std::size_t j) {
  double sum = 0;
  for (std::size_t k = 0; k < order_; ++k) {
    sum += curvature(j, k) * point[k];
  }
  return gradient(j) + 2 * sum;
}

double Quadratic::value_at(const double* point) {
  double value = constant();
  for (std::size_t j = 0; j < order_; ++j) {
    const double* row = packed_.data() + packed_index(j, 0);
    const double earlier = std::inner_product(row, row + j, point, 0.0);
    value += point[j] * (gradient(j) + 2 * earlier + row[j] * point[j]);
  }
  return value;
}

void Quadratic::move_origin(const double* step) {
  constant() = value_at(step);
  for (std::size_t j = 0; j < order_; ++j) {
    gradient(j) = slope_at(step, j);
  }
}

void Quadratic::rescale(const double* halves) {
  for (std::size_t j = 0; j < order_; ++j) {
    gradient(j) *= halves[j];
    for (std::size_t k = 0; k <= j; ++k) {
      packed_[packed_index(j, k)] *= halves[j] * halves[k];
    }
  }
}

// Coordinate descent within the cube.
void Quadratic::descend(double* point, int sweeps) {
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t j = 0; j < order_; ++j) {
      point[j] = 0;
      const double slope = slope_at(point, j);
      const double curve = 2 * curvature(j, j);
      point[j] = curve > std::fabs(slope) ? -slope / curve : (slope > 0 ? -1 : 1);
    }
  }
}

// With each convex square replaced by its tangent at `point`, the minimum is at a corner.
double Quadratic::corner_bound(const double* point, double target, Stretch* open) {
  constexpr std::size_t kMostEnumerated = 10;
  const std::size_t listed = std::min(order_, kMostEnumerated);
  std::array<double, kMostProvedPredictors> linear;  // NOLINT: filled below
  double value = constant();
  for (std::size_t j = 0; j < order_; ++j) {
    const double curve = curvature(j, j);
    linear[j] = gradient(j) + (curve > 0 ? 2 * curve * point[j] : 0);
    value += curve > 0 ? -curve * point[j] * point[j] : curve;
    if (j >= listed) {
      value -= std::fabs(linear[j]);
      for (std::size_t k = 0; k < j; ++k) {
        value -= 2 * std::fabs(curvature(j, k));
      }
    }
  }
  // Corner c has bit k set where d_k = -1. Each coordinate doubles the list of corners.
  std::array<double, std::size_t{1} << kMostEnumerated> corners;  // NOLINT: filled below
  corners[0] = value;
  for (std::size_t j = 0; j < listed; ++j) {
    const std::size_t count = std::size_t{1} << j;
    const double* row = packed_.data() + packed_index(j, 0);
    double* fields = corners.data() + count;
    fields[0] = linear[j] + 2 * std::accumulate(row, row + j, 0.0);
    for (std::size_t k = 0; k < j; ++k) {
      for (std::size_t c = 0, done = std::size_t{1} << k; c < done; ++c) {
        fields[done + c] = fields[c] - 4 * row[k];
      }
    }
    for (std::size_t c = 0; c < count; ++c) {
      const double before = corners[c];
      corners[c] = before + fields[c];
      fields[c] = before - fields[c];
    }
  }
  // Folding the list in half gives the least value on each of two opposite faces.
  for (std::size_t j = listed; j-- > 0;) {
    const std::size_t count = std::size_t{1} << j;
    double upper = kInfinity;
    double lower = kInfinity;
    for (std::size_t c = 0; c < count; ++c) {
      upper = std::min(upper, corners[c]);
      lower = std::min(lower, corners[count + c]);
      corners[c] = std::min(corners[c], corners[count + c]);
    }
    const double bulge = std::max(-curvature(j, j), 0.0);
    if (upper >= target && lower < target) {
      open[j].high = end_of_shortfall(target - lower, upper - lower, bulge);
    } else if (lower >= target && upper < target) {
      open[j].low = -end_of_shortfall(target - upper, lower - upper, bulge);
    }
  }
  return corners[0];
}

// A convex function lies above its tangent plane at any point; this takes one near the minimum.
double Quadratic::convex_bound(double* point) {
  constexpr double kRidge = 1e-12;  // lets a flat direction pass, and is paid for below
  double ridge = 0;
  for (std::size_t j = 0; j < order_; ++j) {
    if (curvature(j, j) < 0) {
      return -kInfinity;
    }
    ridge += kRidge * curvature(j, j);
  }
  for (std::size_t j = 0; j < order_; ++j) {
    curvature(j, j) += ridge;
    constant() -= ridge;
  }
  const std::optional<Matrix> factor = cholesky_factor(packed_, order_, 0);
  if (!factor) {
    return -kInfinity;
  }
  const Matrix inverse = invert_factor(*factor);
  Vector free_minimum(order_);
  for (std::size_t j = 0; j < order_; ++j) {
    const double* column = inverse.column(j);
    add_scaled(free_minimum, -std::inner_product(column, column + order_, &gradient(0), 0.0) / 2,
               column);
  }
  if (std::all_of(free_minimum.begin(), free_minimum.end(),
                  [](double d) { return std::fabs(d) <= 1; })) {
    std::copy(free_minimum.begin(), free_minimum.end(), point);
  } else {
    descend(point, 6);
  }
  double bound = value_at(point);
  for (std::size_t j = 0; j < order_; ++j) {
    const double slope = slope_at(point, j);
    bound -= std::fabs(slope) + slope * point[j];
  }
  return bound;
}

double Quadratic::bound_on_box(const double* halves, double target, double* lowest, Stretch* open) {
  rescale(halves);
  std::fill_n(lowest, order_, 0);
  descend(lowest, 2);
  const double bound = corner_bound(lowest, target, open);
  return bound < target && value_at(lowest) >= target ? std::max(bound, convex_bound(lowest))
                                                      : bound;
}

}  // namespace trimreg
