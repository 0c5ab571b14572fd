#include "trimmed/splits.h"

#include <algorithm>
#include <cmath>

#include "kernels/selection.h"
#include "trimmed/concentrate.h"

namespace trimreg {
namespace {

// Rows this many scales away are outliers on any view, and how far out they lie must not matter.
constexpr double kFarScales = 10;

// Of the outliers' residuals, in units of the good rows' scale.
struct Outliers {
  double below = 0;
  double above = 0;
  double sizes = 0;
  double squares = 0;

  void add(double residual, double weight) {
    (residual < 0 ? below : above) += weight;
    sizes += weight * std::fabs(residual);
    squares += weight * residual * residual;
  }
};

// Up to a constant.
double log_likelihood(double good, const Outliers& outliers, double scale) {
  const double bad = outliers.below + outliers.above;
  double value = -(good + bad) * std::log(scale);
  for (const double group : {good, outliers.below, outliers.above}) {
    value += group > 0 ? group * std::log(group / (good + bad)) : 0;
  }
  if (bad > 0) {
    const double mean = outliers.sizes / bad;
    value -= bad * std::log(std::max(outliers.squares / bad - mean * mean, 1.0)) / 2;
  }
  return value;
}

}  // namespace

std::vector<Vector> rival_starts(TableView table, Trimming majority, const Vector& start,
                                 double scale, Engine& engine) {
  // A normal sample's lower half has about a third of the whole's variance.
  constexpr double kMostVarianceShare = 0.25;
  std::vector<Vector> starts{start};
  RowMask near =
      rows_within(residuals_of(table, start, engine).data(), table.rows, kFarScales * scale);
  const SubsetFit whole = fit_subset(table, near, start, engine);
  if (whole.weight <= majority.covered) {
    return starts;
  }
  const Buffer residuals = residuals_of(table, whole.coef, engine);
  for (const double side : {1.0, -1.0}) {
    Vector heights(table.rows);
    for (std::size_t i = 0; i < table.rows; ++i) {
      heights[i] = near[i] != 0 ? side * residuals[i] : kInfinity;
    }
    const double limit = with_ties(
        weighted_value({heights.data(), table.rows}, table.weights, majority.enough(), engine),
        scale);
    RowMask lowest(table.rows);
    std::transform(heights.begin(), heights.end(), lowest.begin(),
                   [limit](double height) { return static_cast<std::uint8_t>(height <= limit); });
    const SubsetFit part = fit_subset(table, lowest, whole.coef, engine);
    if (part.rss / part.weight < kMostVarianceShare * whole.rss / whole.weight) {
      starts.push_back(concentrate(table, majority, part.coef, engine).coef);
    }
  }
  return starts;
}

double lead_over(TableView table, Split first, Split rival, Engine& engine) {
  const double far = kFarScales * std::max(first.scale, rival.scale);
  const Buffer first_residuals = residuals_of(table, first.coef, engine);
  const Buffer rival_residuals = residuals_of(table, rival.coef, engine);
  const auto score = [&](Split split, const Buffer& residuals) {
    double good_weight = 0;
    Outliers outliers;
    for (std::size_t i = 0; i < table.rows; ++i) {
      if (!(std::fabs(first_residuals[i]) <= far || std::fabs(rival_residuals[i]) <= far)) {
        continue;
      }
      if (split.kept[i] != 0) {
        good_weight += table.weight(i);
      } else {
        outliers.add(residuals[i] / split.scale, table.weight(i));
      }
    }
    return log_likelihood(good_weight, outliers, split.scale);
  };
  double moved = 0;
  for (std::size_t i = 0; i < table.rows; ++i) {
    moved += first.kept[i] != rival.kept[i] ? table.weight(i) : 0;
  }
  // Chance gains grow with the rows that change sides, and with the freedom to fit the rest.
  const auto p = static_cast<double>(table.predictors);
  const double chance = 3 + (2 + 2 * p) * std::min(1.0, moved / ((total_weight(table) - p) / 2));
  return score(rival, rival_residuals) - score(first, first_residuals) - chance;
}

}  // namespace trimreg
