#include "consensus/cloud.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "consensus/groups.h"
#include "linalg/matrix.h"

namespace trimreg {
namespace {

void find_bounds(Cloud& cloud) {
  const Band& band = *cloud.points;
  for (std::size_t j = 0; j < band.dimensions(); ++j) {
    double low = kInfinity;
    double high = -kInfinity;
    std::for_each(band.column(j), band.column(j) + band.size(), [&](double x) {
      low = std::min(low, x);
      high = std::max(high, x);
    });
    cloud.low[j] = low;
    cloud.high[j] = high;
  }
  cloud.median = median_point(band, kMedianSample);
}

// Whether every point is a whole number of units from the median, give or take so many grains.
// Exact elimination forms products of degree max(d, 2d - 3) in the differences, in 128 bits.
bool on_lattice(const Cloud& cloud, double unit, double grains) {
  const Band& band = *cloud.points;
  const auto d = static_cast<double>(band.dimensions());
  const double most_extent = std::min(0x1p32, std::exp2(124 / std::max(d, 2 * d - 3)) / d);
  const double margin = grains * grain_factor(band.dimensions());
  for (std::size_t j = 0; j < band.dimensions(); ++j) {
    const double origin = cloud.median[j];
    const auto whole = [&](double x) {
      const double offset = x - origin;
      const double blur = margin * (std::fabs(x) + std::fabs(origin));
      return blur < unit / 1024 && std::fabs(offset - unit * std::round(offset / unit)) <= blur &&
             (grains > 0 || x == std::floor(x));
    };
    if (!((cloud.high[j] - cloud.low[j]) / unit <= most_extent) ||
        !std::all_of(band.column(j), band.column(j) + band.size(), whole)) {
      return false;
    }
  }
  return true;
}

// Voxels in physical units tie with an open slab at every slope, unless they are made whole again.
// Returns how many of their steps the slab is wide.
std::optional<double> steps_in_width(const Cloud& cloud) {
  constexpr int kMostSteps = 16;
  if (cloud.rule.distance == Distance::kAxis && !cloud.rule.closed) {
    for (int steps = 1; steps <= kMostSteps; ++steps) {
      if (on_lattice(cloud, cloud.rule.width / steps, 1)) {
        return steps;
      }
    }
  }
  return std::nullopt;
}

// A power of 2 that keeps sums of squares clear of overflow and underflow.
double safe_unit(const Cloud& cloud) {
  constexpr int kSafeExponent = 200;
  double largest = std::numeric_limits<double>::min();
  for (std::size_t j = 0; j < cloud.dimensions(); ++j) {
    largest = std::max({largest, -cloud.low[j], cloud.high[j]});
  }
  const int exponent = std::ilogb(largest);
  return std::ldexp(1, exponent - std::clamp(exponent, -kSafeExponent, kSafeExponent));
}

void change_units(Cloud& cloud) {
  Band band = cloud.points->thinned(cloud.points->size());
  for (std::size_t j = 0; j < band.dimensions(); ++j) {
    std::for_each(band.column(j), band.column(j) + band.size(), [&](double& x) {
      x = cloud.lattice ? std::round((x - cloud.median[j]) / cloud.unit) : x / cloud.unit;
    });
  }
  cloud.points = std::make_shared<const Band>(std::move(band));
  find_bounds(cloud);
}

}  // namespace

double Cloud::length(double users) const {
  double all = lattice ? 1 : std::numeric_limits<double>::min();
  for (std::size_t j = 0; j < dimensions(); ++j) {
    all += 4 * std::max(-low[j], high[j]);
  }
  return std::min(users / unit, all);
}

Cloud make_cloud(Band distinct, SlabRule rule) {
  Cloud cloud;
  cloud.weight =
      std::accumulate(distinct.signed_weights(), distinct.signed_weights() + distinct.size(), 0.0);
  cloud.original = std::make_shared<const Band>(std::move(distinct));
  cloud.points = cloud.original;
  cloud.rule = rule;
  find_bounds(cloud);

  const bool whole = on_lattice(cloud, 1, 0);
  const std::optional<double> steps = whole ? std::nullopt : steps_in_width(cloud);
  cloud.lattice = whole || steps;
  if (!whole) {
    cloud.unit = steps ? rule.width / *steps : safe_unit(cloud);
  }
  if (cloud.lattice || cloud.unit != 1) {
    change_units(cloud);
  }
  cloud.rule.width = steps.value_or(cloud.length(rule.width));

  // An open slab that is no wider than rounding would hold nothing, so it too takes in ties.
  const double grain = grain_factor(cloud.dimensions()) * spread_about(*cloud.points, {});
  const bool narrow = cloud.rule.width <= 2 * kBoundGrains * grain;
  cloud.face_grains = !cloud.lattice && (rule.closed || narrow) ? kTieGrains : kInsideGrains;
  return cloud;
}

}  // namespace trimreg
