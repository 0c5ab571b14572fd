#include "consensus/first_slab.h"

#include <algorithm>
#include <numeric>

#include "consensus/lattice.h"
#include "consensus/null_space.h"
#include "linalg/decompositions.h"
#include "runtime/sampling.h"

namespace trimreg {
namespace {

constexpr std::size_t kSamplePoints = 1024;
constexpr std::size_t kRefitPoints = 8192;
constexpr int kRefits = 3;

// A normal of a plane through the first point and as many of the others as can be.
template <class Number>
typename NullSpace<Number>::Normal normal_through(const Band& band, const PointList& chosen) {
  NullSpace<Number> space(band.dimensions());
  for (std::size_t k = 1; k < chosen.size() && space.size() > 1; ++k) {
    space.add(band.difference(chosen[k], chosen[0]));
  }
  return space.normal();
}

Slab slab_through(const Band& band, const PointList& chosen, const Cloud& cloud, double grains) {
  const Point normal = with_unit_axis(normal_through<double>(band, chosen));
  return {0, normal, band.point(chosen[0]), 0, cloud.rule.span(normal), grains};
}

// Counts with a grain to spare, which members_of() gives back.
PointList count_members(Slab& slab, const Band& band, const Kernels& kernels) {
  --slab.grains;
  PointList members = members_of(slab, band, kernels);
  ++slab.grains;
  slab.cost = -weight_of(members, band);
  return members;
}

PointList best_random_points(const Band& sample, const Cloud& cloud, std::size_t starts,
                             Random random, Engine& engine) {
  PointList order(sample.size());
  std::iota(order.begin(), order.end(), 0);
  PointList best;
  double most = -1;
  for (std::size_t start = 0; start < starts && most < cloud.weight; ++start) {
    PointList chosen(std::min(sample.dimensions(), sample.size()));
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      std::swap(order[k], order[k + random.below(order.size() - k)]);
      chosen[k] = order[k];
    }
    const double weight = weight_of(
        members_of(slab_through(sample, chosen, cloud, kTieGrains), sample, engine.kernels()),
        sample);
    if (weight > most) {
      most = weight;
      best = std::move(chosen);
    }
    engine.checkpoint();
    if (start >= kSamplePoints && engine.out_of_time()) {
      break;
    }
  }
  return best;
}

}  // namespace

Slab first_slab(const Cloud& cloud, std::size_t starts, Random random, Engine& engine) {
  const Band& band = *cloud.points;
  const RowList rows = sample_rows(band.size(), kSamplePoints, random.stream(0));
  const PointList positions(rows.begin(), rows.end());
  const Band sample(band, positions.data(), positions.size());
  const PointList chosen = best_random_points(sample, cloud, starts, random.stream(1), engine);

  Slab best = slab_through(sample, chosen, cloud, cloud.face_grains);
  PointList members = count_members(best, band, engine.kernels());
  for (int refit = 0; refit < kRefits; ++refit) {
    engine.checkpoint();
    std::optional<Slab> slab = refitted(best, members, cloud);
    if (!slab) {
      break;
    }
    members = count_members(*slab, band, engine.kernels());
    if (slab->cost >= best.cost) {
      break;
    }
    best = *slab;
  }
  if (best.count() == 0) {
    best.grains = 0;  // which keeps the pivot, at least
    best.cost = -sample.weight(chosen[0]);
  }
  if (cloud.lattice) {
    // A slab of width 0 holds nothing until it is counted exactly.
    const Slab exact =
        slab_from(normal_through<Wide>(sample, chosen), sample.point(chosen[0]), cloud);
    return exact.cost <= best.cost ? exact : best;
  }
  return best;
}

std::optional<Slab> refitted(Slab slab, const PointList& members, const Cloud& cloud) {
  const Band& band = *cloud.points;
  const std::size_t dimensions = band.dimensions();
  if (members.size() < dimensions) {
    return std::nullopt;
  }
  // The levels are regressed on a constant, in the place of the axis, and the other coordinates.
  const auto axis =
      static_cast<std::size_t>(std::find_if(slab.normal.begin(), slab.normal.end(),
                                            [](double a) { return std::fabs(a) == 1; }) -
                               slab.normal.begin());
  slab.pivot = band.point(members[members.size() / 2]);
  const Projection projection{slab.pivot, slab.normal, {}};
  Vector products(packed_size(dimensions));
  Vector moments(dimensions);
  for (std::size_t m = 0; m < members.size(); m += members.size() / kRefitPoints + 1) {
    const std::uint32_t i = members[m];
    const double weight = band.weight(i);
    const double level = band.level(i, projection);
    Point row;
    for (std::size_t j = 0, at = 0; j < dimensions; ++j) {
      row[j] = j == axis ? 1 : band.column(j)[i] - slab.pivot[j];
      moments[j] += weight * row[j] * level;
      for (std::size_t k = 0; k <= j; ++k) {
        products[at++] += weight * row[j] * row[k];
      }
    }
  }
  const std::optional<Matrix> factor = cholesky_factor(products, dimensions, 1e-12);
  if (!factor) {
    return std::nullopt;
  }
  const Matrix inverse = invert_factor(*factor);
  Vector half_solved(dimensions);
  for (std::size_t j = 0; j < dimensions; ++j) {
    half_solved[j] = std::inner_product(moments.begin(), moments.end(), inverse.column(j), 0.0);
  }
  const Vector solution = multiply(inverse, half_solved.data());
  if (!std::all_of(solution.begin(), solution.end(), [](double x) { return std::isfinite(x); })) {
    return std::nullopt;
  }
  for (std::size_t j = 0; j < dimensions; ++j) {
    slab.normal[j] -= j == axis ? 0 : solution[j];
  }
  const double scale = SlabRule{}.norm(slab.normal);
  for (double& coefficient : slab.normal) {
    coefficient /= scale;
  }
  slab.level = solution[axis] / scale;
  slab.span = cloud.rule.span(slab.normal);
  return slab;
}

}  // namespace trimreg
