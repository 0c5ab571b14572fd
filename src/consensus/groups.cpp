#include "consensus/groups.h"

#include <algorithm>
#include <utility>

#include "linalg/matrix.h"

namespace trimreg {
namespace {

constexpr double kScaleRatio = 0x1p33;  // past the range of exact arithmetic
constexpr double kScaleRatioWithoutWidth = 0x1p100;
constexpr double kRemoteWidths = 0x1p36;
constexpr double kSwampingWidths = 0x1p46;

double distance_from(const Band& band, std::size_t i, const Point& centre) {
  double distance = 0;
  for (std::size_t j = 0; j < band.dimensions(); ++j) {
    distance = std::max(distance, std::fabs(band.column(j)[i] - centre[j]));
  }
  return distance;
}

// Moves the points that satisfy `apart` to a band of their own.
template <class Predicate>
void take_out(Band& band, Predicate apart, std::vector<Band>& pending) {
  PointList taken;
  for (std::uint32_t i = 0; i < band.size(); ++i) {
    if (apart(i)) {
      taken.push_back(i);
    }
  }
  if (taken.empty()) {
    return;
  }
  PointList kept;
  for (std::uint32_t i = 0; i < band.size(); ++i) {
    if (!apart(i)) {
      kept.push_back(i);
    }
  }
  pending.emplace_back(band, taken.data(), taken.size());
  band = Band(band, kept.data(), kept.size());
}

// Where most points are huge, the median says nothing about the rest. Returns the distance from the
// origin within which those lie, or 0 if rounding does not blur any that the slab could tell apart.
double swamped_below(const Band& band, double width) {
  const double size = spread_about(band, {}, Middle::kUpper);
  const double limit = size / (width > 0 ? kScaleRatio : kScaleRatioWithoutWidth);
  for (std::size_t i = 0; i < band.size() && size > kSwampingWidths * width; ++i) {
    if (const double distance = distance_from(band, i, {}); distance > width && distance < limit) {
      return limit;
    }
  }
  return 0;
}

}  // namespace

std::vector<Band> group_by_scale(Band band, double width) {
  std::vector<Band> pending;
  std::vector<Band> groups;
  pending.push_back(std::move(band));
  while (!pending.empty()) {
    Band group = std::move(pending.back());
    pending.pop_back();
    if (const double limit = swamped_below(group, width); limit > 0) {
      take_out(
          group, [&](std::size_t i) { return distance_from(group, i, {}) < limit; }, pending);
    }
    const Point median = median_point(group, kMedianSample);
    const double limit = std::max(kScaleRatio * spread_about(group, median), kRemoteWidths * width);
    const auto remote = [&](std::size_t i) { return distance_from(group, i, median) > limit; };
    take_out(group, remote, pending);
    groups.push_back(std::move(group));
  }
  std::stable_sort(groups.begin(), groups.end(), [](const Band& a, const Band& b) {
    return spread_about(a, {}) < spread_about(b, {});
  });
  return groups;
}

double spread_about(const Band& band, const Point& centre, Middle tie) {
  const Band sample = band.thinned(kMedianSample);
  Vector distances;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if (const double distance = distance_from(sample, i, centre); distance > 0) {
      distances.push_back(distance);
    }
  }
  if (distances.empty()) {
    return 0;
  }
  const std::size_t rank = (distances.size() - (tie == Middle::kLower ? 1 : 0)) / 2;
  const auto middle = distances.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(distances.begin(), middle, distances.end());
  return *middle;
}

}  // namespace trimreg
