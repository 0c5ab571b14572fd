#include "consensus/lattice.h"

#include <algorithm>
#include <numeric>

#include "runtime/sampling.h"

namespace trimreg {
namespace {

using Exact = NullSpace<Wide>;

Point as_point(const Vertex& vertex) {
  Point point{};
  std::transform(vertex.begin(), vertex.end(), point.begin(),
                 [](Wide entry) { return static_cast<double>(entry); });
  return point;
}

Wide exact_level(const Vertex& vertex, const Band& band, std::size_t i) {
  Wide level = 0;
  for (std::size_t j = 0; j < band.dimensions(); ++j) {
    level += vertex[j] * static_cast<std::int64_t>(band.column(j)[i]);
  }
  return level;
}

// The greatest whole range of levels that fits. A width such as 0.1 or sqrt(2) is itself rounded,
// so a range that matches it in all but the last bits is a tie.
Wide whole_span(const Vertex& vertex, const SlabRule& rule) {
  constexpr double kLastBits = 0x1p-50;
  const double span = rule.span(as_point(vertex)) * (rule.closed ? 1 + kLastBits : 1 - kLastBits);
  return static_cast<Wide>(std::min(span, 0x1p125));
}

// With its axis positive and largest, so that levels rise as the box's do.
Vertex upright(Vertex vertex, std::size_t axis) {
  if (vertex[axis] < 0) {
    std::transform(vertex.begin(), vertex.end(), vertex.begin(), std::negate<>());
  }
  return vertex;
}

bool in_box(const Vertex& vertex, const Box& box, std::size_t dimensions) {
  const Point normal = as_point(vertex);
  for (std::size_t j = 0; j < dimensions; ++j) {
    if (Exact::magnitude(vertex[j]) > vertex[box.axis]) {
      return false;
    }
    const double slope = normal[j] / normal[box.axis];
    if (std::fabs(slope - box.centre[j]) >
        box.radius[j] * (1 + 0x1p-50) + 0x1p-50 * std::fabs(slope)) {
      return false;
    }
  }
  return true;
}

// The shortest whole vector along a difference, with a positive first entry.
Point primitive(Point difference, std::size_t dimensions) {
  std::int64_t divisor = 0;
  for (std::size_t j = 0; j < dimensions; ++j) {
    divisor = std::gcd(divisor, static_cast<std::int64_t>(difference[j]));
  }
  const auto factor = static_cast<double>(difference < Point{} ? -divisor : divisor);
  for (std::size_t j = 0; j < dimensions; ++j) {
    difference[j] /= factor;
  }
  return difference;
}

// Vectors orthogonal to the normals that have a slope of 1 or -1, where the box reaches those.
std::vector<Point> cube_edges(const Box& box, std::size_t dimensions) {
  std::vector<Point> edges;
  for (std::size_t j = 0; j < dimensions; ++j) {
    for (const double side : {-1.0, 1.0}) {
      if (j != box.axis && side * box.centre[j] + box.radius[j] >= 1) {
        Point& edge = edges.emplace_back();
        edge[j] = 1;
        edge[box.axis] = -side;
      }
    }
  }
  return edges;
}

struct Enumeration {
  const std::vector<Point>& vectors;
  const Box& box;
  std::size_t dimensions;
  Context& context;
  std::vector<Vertex> found;

  void record(const Exact& space) {
    const Vertex vertex = upright(space.normal(), box.axis);
    if (in_box(vertex, box, dimensions)) {
      found.push_back(vertex);
    }
  }

  void extend(const Exact& space, std::size_t from) {
    if (space.size() == 1) {
      record(space);
      return;
    }
    context.checkpoint();
    for (std::size_t k = from; k + space.size() - 1 <= vectors.size(); ++k) {
      Exact smaller = space;
      if (smaller.add(vectors[k])) {
        extend(smaller, k + 1);
      }
    }
  }
};

struct Rung {
  Wide level = 0;
  std::uint32_t point = 0;
};

}  // namespace

std::optional<std::vector<Vertex>> find_vertices(const Band& band, const Box& box,
                                                 const Crossings& crossings, double most_trials,
                                                 Context& context) {
  const std::size_t dimensions = band.dimensions();
  std::vector<Point> vectors = cube_edges(box, dimensions);
  Enumeration enumeration{vectors, box, dimensions, context, {}};

  // However many vectors meet at one vertex, their rank shows that there is no other.
  Exact space(dimensions);
  const auto leaves_room = [&](const Point& vector) {
    return !space.add(vector) || space.size() > 0;
  };
  if (std::all_of(vectors.begin(), vectors.end(), leaves_room) &&
      std::all_of(crossings.pairs.begin(), crossings.pairs.end(), [&](Crossing pair) {
        return leaves_room(band.difference(pair.first, pair.second));
      })) {
    if (space.size() == 1) {
      enumeration.record(space);
    }
    return std::move(enumeration.found);
  }

  if (!crossings.complete) {
    return std::nullopt;
  }
  for (const Crossing pair : crossings.pairs) {
    const Point vector = primitive(band.difference(pair.first, pair.second), dimensions);
    if (std::find(vectors.begin(), vectors.end(), vector) == vectors.end()) {
      vectors.push_back(vector);
    }
    if (choices(vectors.size(), dimensions - 1, most_trials) > most_trials) {
      return std::nullopt;
    }
  }
  if (choices(vectors.size(), dimensions - 1, most_trials) > most_trials) {
    return std::nullopt;
  }
  enumeration.extend(Exact(dimensions), 0);
  return std::move(enumeration.found);
}

void try_vertex(const Vertex& vertex, const Region& region, const Cloud& cloud, Slab& best) {
  const Band& band = region.points();
  std::vector<Rung> rungs(band.size());
  for (std::uint32_t i = 0; i < band.size(); ++i) {
    rungs[i] = {exact_level(vertex, band, i), i};
  }
  std::sort(rungs.begin(), rungs.end(),
            [](const Rung& a, const Rung& b) { return a.level < b.level; });

  Box normal{region.box.axis, as_point(vertex), {}};
  const double scale = normal.centre[normal.axis];
  for (double& coefficient : normal.centre) {
    coefficient /= scale;
  }
  const double span = cloud.rule.span(normal.centre);
  const Reach blur =
      reach_of(normal, region.undecided->pivot, 0, 2 * kBoundGrains, band.dimensions());
  const double span_blur = 2 * kBoundGrains * grain_factor(band.dimensions()) * span;
  const Wide reach = whole_span(vertex, cloud.rule);

  double weight = region.undecided->inside;
  double most = best.count();
  std::vector<std::pair<double, std::uint32_t>> anchors;
  for (std::size_t low = 0, high = 0; low < rungs.size();
       weight -= band.weight(rungs[low++].point)) {
    for (; high < rungs.size() && rungs[high].level - rungs[low].level <= reach; ++high) {
      weight += band.weight(rungs[high].point);
    }
    const std::uint32_t anchor = rungs[low].point;
    if (weight > most &&
        std::fabs(band.level(anchor, blur.projection) + span / 2 - region.window.centre()) <=
            region.window.length() / 2 + blur.half + span_blur +
                band.radius(anchor, blur.projection)) {
      anchors.emplace_back(weight, anchor);
    }
  }
  // The window was given the benefit of rounding, so each claim is counted again on all points.
  std::sort(anchors.rbegin(), anchors.rend());
  for (const auto& [claim, anchor] : anchors) {
    if (claim > best.count()) {
      const Slab slab = slab_from(vertex, band.point(anchor), cloud);
      best = slab.cost < best.cost ? slab : best;
    }
  }
}

Slab slab_from(const Vertex& vertex, const Point& anchor, const Cloud& cloud) {
  const Band& band = *cloud.points;
  const Wide reach = whole_span(vertex, cloud.rule);
  const Wide low = Exact(band.dimensions()).product(vertex, anchor);
  Wide thickness = 0;
  Slab slab;
  for (std::size_t i = 0; i < band.size(); ++i) {
    const Wide height = exact_level(vertex, band, i) - low;
    if (height >= 0 && height <= reach) {
      slab.cost -= band.weight(i);
      thickness = std::max(thickness, height);
    }
  }
  const double scale = SlabRule{}.norm(as_point(vertex));
  slab.normal = as_point(vertex);
  for (double& coefficient : slab.normal) {
    coefficient /= scale;
  }
  slab.pivot = anchor;
  slab.span = static_cast<double>(thickness) / scale;
  slab.level = slab.span / 2;
  slab.grains = 1;
  return slab;
}

}  // namespace trimreg
