#include "consensus/levelling.h"

#include <algorithm>
#include <utility>

#include "consensus/null_space.h"

namespace trimreg {
namespace {

constexpr double kLevelGrains = 2;

// The difference of the pair that is furthest from level, if any is off by more than rounding.
std::optional<Point> least_level(const Band& band, const Crossings& crossings, const Point& pivot,
                                 const Point& normal) {
  const Reach blur = reach_of({0, normal, {}}, pivot, 0, kLevelGrains, band.dimensions());
  std::optional<Point> worst;
  double most = 0;
  for (const Crossing pair : crossings.pairs) {
    const Point difference = band.difference(pair.first, pair.second);
    const double gap = std::fabs(dot(difference, normal));
    if (gap > most && gap > 2 * blur.half + band.radius(pair.first, blur.projection) +
                                band.radius(pair.second, blur.projection)) {
      most = gap;
      worst = difference;
    }
  }
  return worst;
}

// Moves `normal` to level one pair after another. Only the slopes with a nonzero `freedom` move,
// each in proportion to it.
bool level_pairs(const Band& band, const Crossings& crossings, const Point& pivot,
                 const Point& freedom, Point& normal) {
  NullSpace<double> space(band.dimensions());
  while (const std::optional<Point> difference = least_level(band, crossings, pivot, normal)) {
    Point scaled{};
    std::transform(freedom.begin(), freedom.end(), difference->begin(), scaled.begin(),
                   std::multiplies<>());
    if (!space.add(scaled)) {
      return false;
    }
    const double step = -dot(*difference, normal) / dot(scaled, space.removed());
    for (std::size_t j = 0; j < band.dimensions(); ++j) {
      const double moved = normal[j] + step * space.removed()[j] * freedom[j];
      normal[j] = std::fabs(moved) <= 0x1p-48 * std::fabs(normal[j]) ? 0 : moved;  // it cancelled
    }
  }
  return true;
}

}  // namespace

std::optional<Point> levelling_normal(const Band& band, const Box& box, const Point& pivot,
                                      const Crossings& crossings) {
  Point normal = box.centre;
  Point freedom = box.radius;
  // A slope that leaves the box is pinned to its side, and the others try again.
  while (level_pairs(band, crossings, pivot, freedom, normal)) {
    bool pinned = false;
    for (std::size_t j = 0; j < band.dimensions(); ++j) {
      const double inside =
          std::clamp(normal[j], box.centre[j] - box.radius[j], box.centre[j] + box.radius[j]);
      if (!std::isfinite(normal[j])) {
        return std::nullopt;
      }
      if (inside != normal[j]) {
        normal[j] = inside;
        freedom[j] = 0;
        pinned = true;
      }
    }
    if (!pinned) {
      return normal;
    }
  }
  return std::nullopt;
}

void try_normal(const Point& normal, const Region& region, const Cloud& cloud, Slab& best) {
  const Band& band = region.points();
  Slab slab{0, normal, region.undecided->pivot, 0, cloud.rule.span(normal), cloud.face_grains};
  const Reach reach =
      reach_of({0, normal, {}}, slab.pivot, slab.span, slab.grains, band.dimensions());
  // Each point enters and leaves at a level. Costs are negative, so at a tie it enters first.
  std::vector<std::pair<double, double>> events;
  events.reserve(2 * band.size());
  for (std::size_t i = 0; i < band.size(); ++i) {
    const double level = band.level(i, reach.projection);
    const double half = reach.half + band.radius(i, reach.projection);
    const double from = std::max(level - half, region.window.low);
    const double to = std::min(level + half, region.window.high);
    if (from <= to) {
      events.emplace_back(from, -band.weight(i));
      events.emplace_back(to, band.weight(i));
    }
  }
  std::sort(events.begin(), events.end());
  slab.cost = -region.undecided->inside;
  for (std::size_t k = 0; k + 1 < events.size(); ++k) {
    slab.cost += events[k].second;
    if (slab.cost < best.cost) {
      slab.level = (events[k].first + events[k + 1].first) / 2;
      best = slab;
    }
  }
}

}  // namespace trimreg
