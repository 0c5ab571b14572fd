#include "consensus/crossings.h"

#include <algorithm>

namespace trimreg {
namespace {

constexpr double kCrossingGrains = 2;

struct Stretch {
  Window levels;
  std::uint32_t point = 0;
};

bool crosses(const Band& band, const Projection& projection, Crossing pair) {
  double gap = 0;
  double sway = 0;
  for (std::size_t j = 0; j < band.dimensions(); ++j) {
    const double difference = band.column(j)[pair.first] - band.column(j)[pair.second];
    gap += projection.normal[j] * difference;
    sway += projection.sway[j] * std::fabs(difference);
  }
  return std::fabs(gap) <= sway;
}

}  // namespace

Crossings find_crossings(const Band& band, const Box& box, const Point& pivot,
                         std::size_t most_paired) {
  const Projection projection =
      reach_of(box, pivot, 0, kCrossingGrains, band.dimensions()).projection;
  std::vector<Stretch> stretches(band.size());
  for (std::uint32_t i = 0; i < band.size(); ++i) {
    const double level = band.level(i, projection);
    const double radius = band.radius(i, projection);
    stretches[i] = {{level - radius, level + radius}, i};
  }
  std::sort(stretches.begin(), stretches.end(),
            [](const Stretch& a, const Stretch& b) { return a.levels.low < b.levels.low; });

  Crossings crossings;
  for (std::size_t begin = 0, end = 0; begin < stretches.size(); begin = end) {
    double high = stretches[begin].levels.high;
    for (end = begin + 1; end < stretches.size() && stretches[end].levels.low <= high; ++end) {
      high = std::max(high, stretches[end].levels.high);
    }
    const bool crowd = end - begin > most_paired;
    crossings.complete = crossings.complete && !crowd;
    for (std::size_t a = begin; a < (crowd ? begin + 1 : end); ++a) {
      for (std::size_t b = a + 1; b < end; ++b) {
        const Crossing pair{stretches[a].point, stretches[b].point};
        if (crowd || crosses(band, projection, pair)) {
          crossings.pairs.push_back(pair);
        }
      }
    }
  }
  return crossings;
}

}  // namespace trimreg
