#include "trimmed/cover.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/selection.h"

namespace trimreg {
namespace {

double sum_of_sizes(const Cover& cover, Engine& engine) {
  Vector sums(chunk_count(cover.table.rows));
  for_each_chunk(cover.table.rows, 8, engine, [&](const Chunk& chunk) {
    sums[chunk.index] = engine.kernels().sum_of_sizes(chunk.of(cover.table),
                                                      cover.residuals + chunk.begin, cover.limit);
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

RowList Cover::rows(Engine& engine) const {
  RowList rows(table.rows);
  rows.resize(engine.kernels().find_between({residuals, table.rows, true}, -1,
                                            std::min(limit, kAnyFinite), rows.data()));
  return rows;
}

Cover cover_nearest(TableView table, Trimming trimming, double* residuals, Engine& engine,
                    double hint) {
  const std::size_t n = table.rows;
  if (table.weights == nullptr) {
    const auto covered = static_cast<std::size_t>(std::ceil(trimming.enough()));
    return {table, residuals, cover_smallest(residuals, n, covered, engine, hint), {}};
  }
  const Values sizes{residuals, n, true};
  Cover cover{
      table, residuals, weighted_value(sizes, table.weights, trimming.enough(), engine, hint), {}};
  if (std::isinf(cover.limit)) {
    return cover;
  }
  cover.own_weights = Buffer(padded(n));
  std::copy_n(table.weights, padded(n), cover.own_weights.data());
  cover.table.weights = cover.own_weights.data();
  const double inside = std::nextafter(cover.limit, -1.0);
  double left = trimming.covered - engine.kernels().tally(sizes, table.weights, inside).weight;
  RowList edge(engine.kernels().count_at_most(sizes, cover.limit) -
               engine.kernels().count_at_most(sizes, inside));
  engine.kernels().find_between(sizes, inside, cover.limit, edge.data());
  for (const std::size_t row : edge) {
    if (row != edge.front() && left <= trimming.covered - trimming.enough()) {
      residuals[row] = kInfinity;
    }
    cover.own_weights[row] = std::clamp(left, 0.0, table.weights[row]);
    left -= table.weights[row];
  }
  return cover;
}

double cost_of(const Cover& cover, Criterion criterion, Engine& engine) {
  if (std::isinf(cover.limit) || criterion == Criterion::kLms) {
    return cover.limit * cover.limit;
  }
  if (criterion == Criterion::kLta) {
    return sum_of_sizes(cover, engine);
  }
  TableView bare = cover.table;
  bare.predictors = 0;
  return cross_products(bare, cover.residuals, cover.limit, engine).back();
}

}  // namespace trimreg
