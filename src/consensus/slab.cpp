#include "consensus/slab.h"

#include <algorithm>
#include <numeric>

#include "linalg/matrix.h"

namespace trimreg {
namespace {

double largest_entry(const Point& point) {
  return *std::max_element(point.begin(), point.end(),
                           [](double a, double b) { return std::fabs(a) < std::fabs(b); });
}

}  // namespace

double SlabRule::norm(const Point& normal) const {
  return distance == Distance::kAxis ? std::fabs(largest_entry(normal))
                                     : std::sqrt(dot(normal, normal));
}

Box Box::whole(std::size_t axis, std::size_t dimensions) {
  Box box;
  box.axis = axis;
  std::fill_n(box.radius.begin(), dimensions, 1.0);
  box.centre[axis] = 1;
  box.radius[axis] = 0;
  return box;
}

Point Box::shortest() const {
  Point normal{};
  for (std::size_t j = 0; j < normal.size(); ++j) {
    normal[j] = std::max(std::fabs(centre[j]) - radius[j], 0.0);
  }
  return normal;
}

Point Box::longest() const {
  Point normal{};
  for (std::size_t j = 0; j < normal.size(); ++j) {
    normal[j] = std::fabs(centre[j]) + radius[j];
  }
  return normal;
}

Reach reach_of(const Box& box, const Point& pivot, double span, double grains,
               std::size_t dimensions) {
  const double margin = grains * grain_factor(dimensions);
  Reach reach{{pivot, box.centre, box.radius}, span / 2 + margin * span};
  for (std::size_t j = 0; j < dimensions; ++j) {
    const double blur = margin * (std::fabs(box.centre[j]) + box.radius[j]);
    reach.projection.sway[j] += blur;
    reach.half += blur * std::fabs(pivot[j]);
  }
  return reach;
}

PointList members_of(const Slab& slab, const Band& band, const Kernels& kernels) {
  // One grain more than the slab was counted with, since that count was rounded too.
  const Reach reach =
      reach_of({0, slab.normal, {}}, slab.pivot, slab.span, slab.grains + 1, band.dimensions());
  PointList members(band.size());
  const SievePlan plan{slab.level, -kInfinity, reach.half};
  members.resize(
      kernels.sieve_points(band.view(), reach.projection, plan, members.data()).undecided);
  return members;
}

double weight_of(const PointList& members, const Band& band) {
  return std::accumulate(members.begin(), members.end(), 0.0,
                         [&](double sum, std::uint32_t i) { return sum + band.weight(i); });
}

double dot(const Point& a, const Point& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Point with_unit_axis(Point normal) {
  const double largest = largest_entry(normal);
  for (double& coefficient : normal) {
    coefficient /= largest;
  }
  return normal;
}

}  // namespace trimreg
