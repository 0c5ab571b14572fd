#ifndef TRIMREG_CONSENSUS_SLAB_H
#define TRIMREG_CONSENSUS_SLAB_H

// Slabs, boxes of their normals, and the allowance for rounding.
//
// A normal has 1 at its axis and slopes from -1 to 1 elsewhere. A point's level is
// normal . (point - pivot), and a slab holds the levels within half its span of its own.

#include <cmath>
#include <cstddef>

#include "consensus/band.h"
#include "kernels/kernels.h"

namespace trimreg {

enum class Distance { kAxis, kOrthogonal };

struct SlabRule {
  double width = 0;
  Distance distance = Distance::kAxis;
  bool closed = false;

  // The length of a normal, in the norm that the width is measured by.
  [[nodiscard]] double norm(const Point& normal) const;
  // The range of levels that fits in the slab.
  [[nodiscard]] double span(const Point& normal) const { return width * norm(normal); }
};

struct Box {
  std::size_t axis = 0;
  Point centre{};
  Point radius{};

  // All the normals of one axis.
  static Box whole(std::size_t axis, std::size_t dimensions);
  // Each coefficient's least and greatest magnitude.
  [[nodiscard]] Point shortest() const;
  [[nodiscard]] Point longest() const;
};

// A range of slabs' levels.
struct Window {
  double low = 0;
  double high = 0;

  [[nodiscard]] double length() const { return high - low; }
  [[nodiscard]] double centre() const { return (low + high) / 2; }
};

// A point's "grain" bounds the rounding error of its level, however that is summed. It is in
// proportion to the point's own terms, so a far point does not blur the rest. Margins are counted
// in grains:
constexpr double kInsideGrains = -4;  // so far inside, a point stays inside under any rounding
constexpr double kTieGrains = 14;     // so far outside, it is on the face of a closed slab
constexpr double kBoundGrains = 16;   // bounds count the points that are so far outside

constexpr double grain_factor(std::size_t dimensions) {
  return static_cast<double>(dimensions + 2) * 0x1p-53;
}

// A point can be in a slab if its level is within radius + `half` of the slab's.
struct Reach {
  Projection projection;
  double half = 0;
};

// The reach of the slabs of this span with normals in a box, widened by so many grains.
Reach reach_of(const Box& box, const Point& pivot, double span, double grains,
               std::size_t dimensions);

// One slab and its count: the incumbent of the search.
struct Slab {
  double cost = 0;  // minus the weight that it is known to hold
  Point normal{};
  Point pivot{};
  double level = 0;
  double span = 0;
  double grains = 0;  // by which its faces were moved out

  [[nodiscard]] double count() const { return -cost; }
};

// The positions of the points in a slab.
PointList members_of(const Slab& slab, const Band& band, const Kernels& kernels);
double weight_of(const PointList& members, const Band& band);

double dot(const Point& a, const Point& b);
// Scaled so that its largest coefficient is 1.
Point with_unit_axis(Point normal);

}  // namespace trimreg

#endif
