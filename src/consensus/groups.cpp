#include "consensus/groups.h"

#include <algorithm>
#include <utility>

#include "linalg/matrix.h"

namespace trimreg {
namespace {

constexpr double kScaleRatio = 0x1p30;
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

}  // namespace

std::vector<Band> group_by_scale(Band band, double width) {
  std::vector<Band> pending;
  std::vector<Band> groups;
  pending.push_back(std::move(band));
  while (!pending.empty()) {
    Band group = std::move(pending.back());
    pending.pop_back();
    // Where most points are huge, the median says nothing about the rest.
    const double size = spread_about(group, {}, Middle::kUpper);
    if (width > 0 && size > kSwampingWidths * width) {
      const auto tiny = [&](std::size_t i) {
        return distance_from(group, i, {}) < size / kScaleRatio;
      };
      take_out(group, tiny, pending);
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
