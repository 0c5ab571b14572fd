#include "trimmed/subset_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "kernels/selection.h"
#include "linalg/decompositions.h"
#include "trimmed/cover.h"
#include "trimmed/span.h"

namespace trimreg {
namespace {

// The factor of the subset's predictors, with its residuals as a last column.
Matrix factor_by_qr(TableView table, const RowMask& subset, const Vector& coef, Engine& engine) {
  const std::size_t order = table.predictors + 1;
  const Vector no_tolerance(order);
  std::vector<Matrix> factors(chunk_count(table.rows));
  for_each_chunk(table.rows, 8 * order * order, engine, [&](const Chunk& chunk) {
    const TableView rows = chunk.of(table);
    const Buffer residuals = residuals_of(rows, coef, engine);
    const std::uint8_t* kept = subset.data() + chunk.begin;
    Matrix block(std::count(kept, kept + chunk.rows, 1), order);
    for (std::size_t j = 0; j < order; ++j) {
      const double* from = j < table.predictors ? rows.column(j) : residuals.data();
      for (std::size_t i = 0, at = 0; i < chunk.rows; ++i) {
        if (kept[i] != 0) {
          block(at++, j) = from[i] * std::sqrt(rows.weight(i));
        }
      }
    }
    factors[chunk.index] = ordered_qr(std::move(block), no_tolerance, engine);
  });
  Matrix stacked(order * factors.size(), order);
  for (std::size_t k = 0; k < factors.size(); ++k) {
    for (std::size_t j = 0; j < order; ++j) {
      std::copy_n(factors[k].column(j), order, stacked.column(j) + k * order);
    }
  }
  return ordered_qr(std::move(stacked), no_tolerance, engine);
}

}  // namespace

bool seat_free_directions(TableView table, RowMask& subset, Vector& coef, Engine& engine) {
  SpanOptions options;
  options.eligible = [&subset](std::size_t row) { return subset[row] != 0; };
  bool added = false;
  for (const Vector& direction : free_directions(table, options, engine)) {
    const Buffer residuals = residuals_of(table, coef, engine);
    RowList rows;
    Vector seats;
    Vector weights;
    for (const MovedRow& moved : rows_moved_by(table, direction, engine)) {
      const double seat = residuals[moved.row] / moved.change;
      if (subset[moved.row] == 0 && std::isfinite(seat)) {
        rows.push_back(moved.row);
        seats.push_back(seat);
        weights.push_back(table.weight(moved.row));
      }
    }
    // A seat on a fill value would cost every other row its digits, so it is the last resort.
    const auto is_near = [](double seat) { return std::fabs(seat) <= kLongestMove; };
    if (std::any_of(seats.begin(), seats.end(), is_near)) {
      for (std::size_t k = 0; k < seats.size(); ++k) {
        weights[k] = is_near(seats[k]) ? weights[k] : 0;
      }
    }
    if (!seats.empty()) {
      const double half = std::accumulate(weights.begin(), weights.end(), 0.0) / 2;
      const double median =
          weighted_value({seats.data(), seats.size()}, weights.data(), half, engine);
      add_scaled(coef, median, direction.data());
      subset[rows[std::find(seats.begin(), seats.end(), median) - seats.begin()]] = 1;
      added = true;
    }
  }
  return added;
}

SubsetFit fit_subset(TableView table, RowMask& subset, Vector start, Engine& engine,
                     RunningSums* running) {
  constexpr double kLeastPivot = 1e-4;
  const std::size_t p = table.predictors;
  const Vector sums = running != nullptr ? running->of_subset(subset, start, engine)
                                         : subset_sums(table, subset, start, engine);
  std::optional<Matrix> factor = cholesky_factor(sums, p + 1, kLeastPivot);
  std::size_t seatings = 0;
  if (!factor) {
    while (seatings < p && seat_free_directions(table, subset, start, engine)) {
      ++seatings;
    }
    factor = factor_by_qr(table, subset, start, engine);
  }
  SubsetFit fit{std::move(start), Matrix(p, p)};
  fit.seated = seatings > 0;
  fit.rows = static_cast<std::size_t>(std::count(subset.begin(), subset.end(), 1));
  fit.weight = table.weights != nullptr
                   ? std::inner_product(subset.begin(), subset.end(), table.weights, 0.0)
                   : static_cast<double>(fit.rows);
  fit.rss = (*factor)(p, p) * (*factor)(p, p);
  (*factor)(p, p) = 1;
  const Matrix inverse = invert_factor(*factor);
  add_scaled(fit.coef, -1, inverse.column(p));
  for (std::size_t j = 0; j < p; ++j) {
    fit.gain += (*factor)(j, p) * (*factor)(j, p);
    std::copy_n(inverse.column(j), p, fit.inverse_factor.column(j));
  }
  return fit;
}

SubsetFit fit_covered(TableView table, Trimming trimming, const Vector& coef, Engine& engine) {
  Buffer residuals = residuals_of(table, coef, engine);
  const Cover cover = cover_nearest(table, trimming, residuals.data(), engine);
  RowMask rows = rows_within(residuals.data(), table.rows, cover.limit);
  return fit_subset(cover.table, rows, coef, engine);
}

}  // namespace trimreg
