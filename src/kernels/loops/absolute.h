#ifndef TRIMREG_KERNELS_LOOPS_ABSOLUTE_H
#define TRIMREG_KERNELS_LOOPS_ABSOLUTE_H

// The passes behind sums of absolute residuals, with rows across the lanes.

#include "kernels/loops/rows.h"

namespace trimreg::TRIMREG_LOOPS {

inline double sum_of_sizes(TableView table, const double* residuals, double limit) {
  Vec sum{};
  for (std::size_t i = 0; i < padded(table.rows) / kWidth; ++i) {
    const Vec size = magnitude(as_vectors(residuals)[i]);
    sum += (size <= limit ? size : Vec{}) * weights_at(table, i);
  }
  return lane_sum(sum);
}

inline void weigh_side(TableView table, const double* residuals, double side, double low,
                       double high, double* weights, double* sums) {
  Vec total{};
  Vec moment{};
  for (std::size_t i = 0; i < padded(table.rows) / kWidth; ++i) {
    const Vec r = as_vectors(residuals)[i];
    const Vec within = side * r <= high ? r : Vec{};
    const Vec weight = side * within > low ? weights_at(table, i) : Vec{};
    as_vectors(weights)[i] = weight;
    total += weight;
    moment += weight > 0 ? weight * within : Vec{};
  }
  sums[0] = lane_sum(total);
  sums[1] = lane_sum(moment);
}

inline void signed_sums(TableView table, const double* residuals, const double* weights,
                        double* sums) {
  constexpr std::size_t kTile = 512 / kWidth;
  const std::size_t total = padded(table.rows) / kWidth;
  Vec signs[kTile];
  std::fill_n(sums, table.predictors, 0);
  for (std::size_t begin = 0; begin < total; begin += kTile) {
    const std::size_t count = std::min(kTile, total - begin);
    for (std::size_t i = 0; i < count; ++i) {
      signs[i] = with_sign(as_vectors(weights)[begin + i], as_vectors(residuals)[begin + i]);
    }
    const RowSource source{as_vectors(table.data) + begin, table.stride / kWidth, sums};
    sum_columns(source, table.predictors, signs, count);
  }
}

inline double zero_crossings(std::size_t size, const double* residuals, const double* rates,
                             const double* weights, double* crossings, double* masses) {
  constexpr double kRounding = 1e-11;
  Vec total{};
  for (std::size_t i = 0; i < size / kWidth; ++i) {
    const Vec r = as_vectors(residuals)[i];
    const Vec closing = -with_sign(splat(1), r) * as_vectors(rates)[i];
    const Vec mass = closing > kRounding ? closing * as_vectors(weights)[i] : Vec{};
    as_vectors(crossings)[i] = mass > 0 ? magnitude(r) / closing : splat(kInfinity);
    as_vectors(masses)[i] = mass;
    total += mass;
  }
  return lane_sum(total);
}

}  // namespace trimreg::TRIMREG_LOOPS

#endif
