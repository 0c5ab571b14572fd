#include "resistant/medians.h"

#include <algorithm>

namespace trimreg {

std::pair<double, double> middle_values(Values values, Engine& engine) {
  const double low = low_median(values, engine);
  if (values.size % 2 == 1) {
    return {low, low};
  }
  return {low, nth_value(values, values.size / 2 + 1, engine, std::min(low, kAnyFinite))};
}

double median(Values values, Engine& engine) {
  const auto [low, high] = middle_values(values, engine);
  return low == high ? low : low / 2 + high / 2;
}

double median_square(TableView table, const Vector& coef, Engine& engine) {
  const Buffer residuals = residuals_of(table, coef, engine);
  const auto [low, high] = middle_values({residuals.data(), table.rows, true}, engine);
  // Where exactly half the rows are remote, the upper value says nothing about the fit.
  return std::isinf(high) ? low * low : (low * low + high * high) / 2;
}

double ColumnScales::with_ties(double limit) const {
  constexpr double kLeastMargin = 1e-10;
  constexpr double kMostMargin = 1e-6;
  double margin = kLeastMargin;
  for (std::size_t j = 0; j < medians.size(); ++j) {
    margin += 16 * std::numeric_limits<double>::epsilon() * std::fabs(medians[j]) / spreads[j];
  }
  return std::min(limit * (1 + std::min(margin, kMostMargin)), kAnyFinite);
}

ColumnScales column_scales(Points points, Engine& engine) {
  constexpr double kLeastSpread = 1e-300;  // its reciprocal is finite
  const std::size_t n = points.rows;
  ColumnScales scales{Vector(points.measured()), Vector(points.measured())};
  engine.for_each(points.measured(), 80 * static_cast<double>(n), [&](std::size_t j) {
    const Values column{points.column(j), n};
    scales.medians[j] = median(column, engine);
    Vector deviations(n);
    engine.kernels().add_centred(column, scales.medians[j], 1, deviations.data());
    const Values sizes{deviations.data(), n, true};
    const std::size_t zeros = engine.kernels().count_at_most(sizes, 0);
    double spread = 1;
    if (2 * zeros <= n) {
      spread = median(sizes, engine);
    } else if (zeros < n) {
      spread = nth_value(sizes, zeros + (n - zeros + 1) / 2, engine);
    }
    scales.spreads[j] = std::clamp(spread, kLeastSpread, kAnyFinite);
  });
  return scales;
}

Buffer squared_distances(Points points, const Vector& centre, const Vector& spreads,
                         Engine& engine) {
  Buffer distances(padded(points.rows));
  std::fill(distances.data() + points.rows, distances.data() + padded(points.rows), kInfinity);
  for_each_chunk(points.rows, 16 * points.columns, engine, [&](const Chunk& chunk) {
    double* out = distances.data() + chunk.begin;
    std::fill_n(out, chunk.rows, 0);
    for (std::size_t j = points.measured(); j < points.columns; ++j) {
      const double* level = points.column(j) + chunk.begin;
      for (std::size_t i = 0, rows = chunk.rows; i < rows; ++i) {
        out[i] += static_cast<double>(level[i] != centre[j]);
      }
    }
    for (std::size_t j = 0; j < points.measured(); ++j) {
      const double* x = points.column(j) + chunk.begin;
      const double origin = centre[j];
      const double unit = 1 / spreads[j];
      for (std::size_t i = 0, rows = chunk.rows; i < rows; ++i) {
        const double step = (x[i] - origin) * unit;
        out[i] += step * step;
      }
    }
  });
  return distances;
}

}  // namespace trimreg
