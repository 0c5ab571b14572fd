#include "trimmed/band.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/selection.h"

namespace trimreg {
namespace {

// The weighted sums of 1, each predictor and the residual, over the rows with a residual in
// (core, low], and then over those with one in [-low, -core).
void add_sides(TableView rows, const double* residuals, BandEdges edges, double* sums,
               Engine& engine) {
  const std::size_t p = rows.predictors;
  Buffer weights(padded(rows.rows));
  for (const double side : {1.0, -1.0}) {
    engine.kernels().weigh_side(rows, residuals, side, edges.core, edges.low, weights.data(), sums);
    engine.kernels().signed_sums(rows, weights.data(), weights.data(), sums + 2);
    sums += p + 2;
  }
}

// Writes the two sides' mean rows from `row` on. An empty side gets a row that no fit covers.
void put_sides(const Vector& sums, std::size_t row, Table& band) {
  const std::size_t p = band.view().predictors;
  for (const double* side : {sums.data(), sums.data() + p + 2}) {
    band.weights()[row] = side[0];
    band.exclude_row(row);
    for (std::size_t j = 0; j <= p && side[0] > 0; ++j) {
      band.column(j)[row] = side[j < p ? j + 2 : 1] / side[0];
    }
    ++row;
  }
}

void copy_rows(TableView rows, const double* residuals, const RowList& members, std::size_t offset,
               Table& band) {
  for (std::size_t j = 0; j <= rows.predictors; ++j) {
    const double* from = j < rows.predictors ? rows.column(j) : residuals;
    std::transform(members.begin(), members.end(), band.column(j) + offset,
                   [from](std::size_t i) { return from[i]; });
  }
  if (band.weights() != nullptr) {
    std::transform(members.begin(), members.end(), band.weights() + offset,
                   [&rows](std::size_t i) { return rows.weight(i); });
  }
}

}  // namespace

std::optional<BandRows> band_between(TableView table, Trimming trimming, const double* residuals,
                                     BandEdges edges, Engine& engine) {
  const Kernels& kernels = engine.kernels();
  const std::size_t n = table.rows;
  const std::size_t p = table.predictors;
  const bool sides = trimming.criterion == Criterion::kLta;
  std::vector<std::size_t> offsets(chunk_count(n) + 1);
  Matrix weights(2, chunk_count(n));
  for_each_chunk(n, 8, engine, [&](const Chunk& chunk) {
    const Values sizes{residuals + chunk.begin, chunk.rows, true};
    const Tally low = tally(sizes, chunk.of(table).weights, edges.low, engine);
    const Tally high = tally(sizes, chunk.of(table).weights, edges.high, engine);
    weights(0, chunk.index) = low.weight;
    weights(1, chunk.index) = high.weight;
    offsets[chunk.index + 1] =
        high.count - low.count + (sides ? kernels.count_at_most(sizes, edges.core) : 0);
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  const Vector within = multiply(weights, Vector(weights.cols(), 1).data());
  if (within[0] >= trimming.enough() || within[1] < trimming.covered) {
    return std::nullopt;
  }

  BandRows band{Table(offsets.back() + (sides ? 2 : 0), p, sides || table.weights != nullptr),
                {trimming.criterion, trimming.covered - (sides ? 0 : within[0])},
                {}};
  Matrix sums(sides ? 2 * (p + 2) : 0, chunk_count(n));
  for_each_chunk(n, sums.rows() + 8 * p, engine, [&](const Chunk& chunk) {
    const TableView rows = chunk.of(table);
    const Values sizes{residuals + chunk.begin, chunk.rows, true};
    RowList members(offsets[chunk.index + 1] - offsets[chunk.index]);
    const std::size_t found = kernels.find_between(sizes, edges.low, edges.high, members.data());
    if (sides) {
      kernels.find_between(sizes, -1, edges.core, members.data() + found);
      add_sides(rows, sizes.data, edges, sums.column(chunk.index), engine);
    }
    copy_rows(rows, sizes.data, members, offsets[chunk.index], band.table);
  });
  if (sides) {
    put_sides(multiply(sums, Vector(sums.cols(), 1).data()), offsets.back(), band.table);
  }
  return band;
}

std::optional<BandRows> narrow_band(TableView table, Trimming trimming, const double* residuals,
                                    BandEdges& edges, Engine& engine) {
  const std::size_t n = table.rows;
  const bool squares = trimming.criterion == Criterion::kLts;
  const std::size_t per_predictor = squares ? 0 : 96;
  if (n < std::max<std::size_t>(768, per_predictor * table.predictors)) {
    return std::nullopt;
  }
  const Values sizes{residuals, n, true};
  const std::size_t reach = n / (squares ? 48 : 24);
  // With case weights the band is still a share of the rows, so find the threshold's rank.
  const std::size_t rank =
      table.weights == nullptr
          ? static_cast<std::size_t>(trimming.covered)
          : bracket_weight(sizes, table.weights, trimming.enough(), reach / 4, engine, edges.low)
                .high_count;
  const Bracket below =
      bracket_rank(sizes, rank > reach ? rank - reach : 1, reach, engine, edges.low);
  const Bracket above = bracket_rank(sizes, std::min(n, rank + reach), reach, engine, edges.high);
  std::size_t rows = above.high_count - below.low_count;
  edges.low = below.low;
  edges.high = std::min(above.high, kAnyFinite);
  if (trimming.criterion == Criterion::kLta) {
    const Bracket core = bracket_rank(sizes, 2 * reach, reach, engine, edges.core);
    edges.core = core.high;
    rows += core.high < edges.low ? core.high_count : n;
  }
  return rows > n / 2 ? std::nullopt : band_between(table, trimming, residuals, edges, engine);
}

}  // namespace trimreg
