#include "certify/coarse_rows.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "trimmed/distinct_rows.h"

namespace trimreg {
namespace {

// In standard deviations. A predictor's error is multiplied by the distance from the centre, so it
// matters less where bounds must be close.
Vector grid_steps(std::size_t predictors, double multiple) {
  Vector steps(predictors + 1, 0.22 * multiple);
  steps.back() = 0.055 * multiple;
  return steps;
}

Table grid_points(TableView rows, const Vector& steps, Engine& engine) {
  constexpr double kRounder = 0x1.8p52;  // adding it rounds to a whole number, or coarser
  Table points(rows.rows, rows.predictors);
  for_each_chunk(rows.rows, 16 * rows.predictors, engine, [&](const Chunk& chunk) {
    for (std::size_t j = 0; j <= rows.predictors; ++j) {
      const double* from = rows.column(j) + chunk.begin;
      std::transform(from, from + chunk.rows, points.column(j) + chunk.begin,
                     [scale = 1 / steps[j]](double z) { return z * scale + kRounder; });
    }
  });
  return points;
}

// `finer` is null, or what the rows are the means of.
std::optional<CoarseRows> gather(TableView rows, const CoarseRows* finer, const Vector& steps,
                                 Engine& engine) {
  constexpr std::size_t kLeastSaving = 3;
  std::vector<std::uint32_t> group(rows.rows);
  const Table points = grid_points(rows, steps, engine);
  TableView weighted_points = points.view();
  weighted_points.weights = rows.weights;
  const Distinct groups = distinct_rows(weighted_points, engine, group.data());
  const std::size_t count = groups.rows.size();
  if (count * kLeastSaving > rows.rows) {
    return std::nullopt;
  }

  CoarseRows coarse{Table(count, rows.predictors + 1, true), Vector(rows.predictors + 1)};
  std::copy(groups.weights.begin(), groups.weights.end(), coarse.means.weights());
  double* blur = coarse.means.response();
  std::fill_n(blur, padded(count), 0);
  const double* own_blur = finer != nullptr ? rows.column(rows.predictors + 1) : nullptr;
  for (std::size_t j = 0; j <= rows.predictors; ++j) {
    engine.checkpoint();
    const double* z = rows.column(j);
    double* mean = coarse.means.column(j);
    std::transform(groups.rows.begin(), groups.rows.end(), mean,
                   [z](std::size_t i) { return z[i]; });
    // Summed as offsets from a member, so that a constant column stays exact.
    Vector offsets(count);
    for (std::size_t i = 0; i < rows.rows; ++i) {
      offsets[group[i]] += rows.weight(i) * (z[i] - mean[group[i]]);
    }
    for (std::size_t k = 0; k < count; ++k) {
      mean[k] += offsets[k] / groups.weights[k];
    }
    const double per_radius = 2 / steps[j];
    double farthest = 0;
    for (std::size_t i = 0; i < rows.rows; ++i) {
      const double within = finer != nullptr ? own_blur[i] * finer->radii[j] : 0;
      const double distance = (std::fabs(z[i] - mean[group[i]]) + within) * per_radius;
      blur[group[i]] = std::max(blur[group[i]], distance);
      farthest = std::max(farthest, distance);
    }
    coarse.radii[j] = farthest > 0 ? 1 / per_radius : 0;
  }
  return coarse;
}

}  // namespace

std::vector<CoarseRows> coarsen(TableView rows, bool exact, Engine& engine) {
  constexpr std::size_t kLeastRows = 4000;
  const double coarsest = exact ? 1 : 4;
  std::vector<CoarseRows> grids;
  for (double multiple = 1; multiple <= coarsest && rows.rows >= kLeastRows; multiple *= 2) {
    const CoarseRows* finer = grids.empty() ? nullptr : &grids.back();
    if (auto coarse = gather(rows, finer, grid_steps(rows.predictors, multiple), engine)) {
      rows = grids.emplace_back(std::move(*coarse)).means.view();
      --rows.predictors;
    }
  }
  return grids;
}

}  // namespace trimreg
