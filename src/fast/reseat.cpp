#include "fast/reseat.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fast/search.h"
#include "kernels/selection.h"
#include "linalg/decompositions.h"
#include "trimmed/span.h"
#include "trimmed/subset_fit.h"

namespace trimreg {
namespace {

// The directions of the coefficients that change the fit of no row outside the level.
std::vector<Vector> own_directions(TableView table, const Factor& factor, std::size_t level,
                                   Engine& engine) {
  SpanOptions options;
  options.eligible = [&](std::size_t row) { return factor.level_of_row[row] != level; };
  return free_directions(table, options, engine);
}

// Rounding leaves a level's one direction only nearly constant; made exact, it has an exact fit.
void snap_to_constant(double* column, std::size_t rows) {
  const double first = column[0];
  if (std::all_of(column, column + rows,
                  [first](double v) { return std::fabs(v - first) <= 1e-9 * std::fabs(first); })) {
    std::fill_n(column, rows, first);
  }
}

// The position of the member nearest the centre of the data. Of two rows that disagree, neither is
// a majority, and that one is the less likely to be wrong.
std::size_t central_row(TableView table, const RowList& members) {
  std::size_t nearest = 0;
  double least = kInfinity;
  for (std::size_t k = 0; k < members.size(); ++k) {
    const double square = squared_distance(table, members[k]);
    if (square < least * (1 - 1e-7)) {
      least = square;
      nearest = k;
    }
  }
  return nearest;
}

// Moves `coef` and the level's residuals, if that puts more of its rows within the cutoff.
bool reseat_level(TableView table, const RowList& members, const std::vector<Vector>& directions,
                  double cutoff, Vector& coef, Engine& engine) {
  constexpr std::size_t kStarts = 64;
  const std::size_t size = members.size();
  const std::size_t free = directions.size();
  const Table rows(table, members);
  const double weight = total_weight(rows.view());
  const auto effects = static_cast<double>(free);
  if (free == 0 || (weight <= effects + 1 && free > 1)) {
    return false;
  }
  Table own(size, free, table.weights != nullptr);
  if (table.weights != nullptr) {
    std::copy_n(rows.view().weights, size, own.weights());
  }
  compute_residuals(rows.view(), coef, own.response(), engine);
  for (std::size_t k = 0; k < free; ++k) {
    engine.kernels().subtract_fit(rows.view(), nullptr, directions[k].data(), table.predictors,
                                  own.column(k));
    snap_to_constant(own.column(k), size);
  }
  const auto inliers = [&](const double* residuals) {
    return tally({residuals, size, true}, own.view().weights, cutoff, engine).weight;
  };
  const double before = inliers(own.response());
  Vector move;
  if (weight <= effects + 1) {
    const std::size_t seat = central_row(table, members);
    move = {own.response()[seat] / own.column(0)[seat]};
  } else {
    SearchOptions options;
    options.starts = kStarts;
    const Trimming majority{Criterion::kLts, std::floor((weight + effects + 1) / 2)};
    move = fast_search(own.view(), majority, options, engine).best.coef;
    if (before > effects && inliers(residuals_of(own.view(), move, engine).data()) <= before) {
      return false;
    }
  }
  const auto is_near = [](double step) { return std::fabs(step) <= kLongestMove; };
  if (!std::isfinite(move[0]) || (before > 0 && !std::all_of(move.begin(), move.end(), is_near))) {
    return false;
  }
  for (std::size_t k = 0; k < free; ++k) {
    add_scaled(coef, -move[k], directions[k].data());
  }
  return true;
}

// The rows of each level, for the levels where at most half are within the cutoff.
std::vector<RowList> doubtful_levels(TableView table, const Factor& factor, const Buffer& residuals,
                                     double cutoff) {
  Vector majority(factor.levels);
  for (std::size_t i = 0; i < factor.level_of_row.size(); ++i) {
    majority[factor.level_of_row[i]] +=
        table.weight(i) * (2 * static_cast<int>(std::fabs(residuals[i]) <= cutoff) - 1);
  }
  std::vector<RowList> members(factor.levels);
  if (*std::min_element(majority.begin(), majority.end()) > 0) {
    return members;
  }
  for (std::size_t i = 0; i < factor.level_of_row.size(); ++i) {
    if (majority[factor.level_of_row[i]] <= 0 && std::isfinite(residuals[i])) {
      members[factor.level_of_row[i]].push_back(i);
    }
  }
  return members;
}

}  // namespace

Vector reseat_levels(TableView table, const std::vector<Factor>& factors, Vector coef,
                     double cutoff, Engine& engine) {
  // A level of one factor can look bad only because a level of another is badly seated.
  const std::size_t sweeps = std::min<std::size_t>(factors.size(), 3);
  Buffer residuals;
  Vector measured;  // the fit that has those residuals
  bool moved = true;
  for (std::size_t sweep = 0; sweep < sweeps && std::exchange(moved, false); ++sweep) {
    for (const Factor& factor : factors) {
      if (coef != measured) {
        residuals = residuals_of(table, coef, engine);
        measured = coef;
      }
      const std::vector<RowList> doubtful = doubtful_levels(table, factor, residuals, cutoff);
      for (std::size_t level = 0; level < factor.levels; ++level) {
        const RowList& rows = doubtful[level];
        const bool may_have_majority = rows.size() > (table.weights != nullptr ? 0 : 2);
        if (may_have_majority ||
            (rows.size() == 2 && std::fabs(residuals[rows[central_row(table, rows)]]) > cutoff)) {
          moved |= reseat_level(table, doubtful[level],
                                own_directions(table, factor, level, engine), cutoff, coef, engine);
        }
      }
    }
  }
  return coef;
}

}  // namespace trimreg
