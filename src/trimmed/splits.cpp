#include "trimmed/splits.h"

#include <algorithm>
#include <cmath>

#include "kernels/selection.h"
#include "trimmed/concentrate.h"

namespace trimreg {
namespace {

// Rows this many scales away are outliers on any view, and how far out they lie must not matter.
constexpr double kFarScales = 10;

struct Moments {
  double weight = 0;
  double sum = 0;
  double squares = 0;

  void add(double value, double count) {
    weight += count;
    sum += count * value;
    squares += count * value * value;
  }
  [[nodiscard]] double variance() const {
    return squares / weight - (sum / weight) * (sum / weight);
  }
};

// Up to a constant, for normal groups. The residuals are in units of the good rows' scale.
double log_likelihood(double good_weight, const Moments& outliers, double scale) {
  const double total = good_weight + outliers.weight;
  double value = good_weight * std::log(good_weight / total) - total * std::log(scale);
  if (outliers.weight > 0) {
    const double spread = std::sqrt(std::max(outliers.variance(), 1.0));
    value += outliers.weight * std::log(outliers.weight / total / spread);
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
    const double limit =
        weighted_value({heights.data(), table.rows}, table.weights, majority.enough(), engine);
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

double split_gain(TableView table, Split first, Split rival, Engine& engine) {
  const double far = kFarScales * std::max(first.scale, rival.scale);
  const Buffer first_residuals = residuals_of(table, first.coef, engine);
  const Buffer rival_residuals = residuals_of(table, rival.coef, engine);
  const auto score = [&](Split split, const Buffer& residuals) {
    double good_weight = 0;
    Moments outliers;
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
  return score(rival, rival_residuals) - score(first, first_residuals);
}

}  // namespace trimreg
