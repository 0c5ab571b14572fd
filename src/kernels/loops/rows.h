#ifndef TRIMREG_KERNELS_LOOPS_ROWS_H
#define TRIMREG_KERNELS_LOOPS_ROWS_H

// One fit, with rows across the lanes.

#include "kernels/loops/normal_equations.h"

namespace trimreg::TRIMREG_LOOPS {

constexpr std::size_t kGroup = 4;  // vectors in flight; a row block holds whole groups

// Subtracts from one group of vectors, from position `at`, their fit on the first `terms` columns.
inline void subtract_group(const TableView& table, std::size_t at, const double* coef,
                           std::size_t terms, Vec (&group)[kGroup]) {
  for (std::size_t j = 0; j < terms; ++j) {
    const Vec* x = as_vectors(table.column(j)) + at;
    const Vec b = splat(coef[j]);
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kGroup; ++g) {
      group[g] -= b * x[g];
    }
  }
}

inline void subtract_fit(TableView table, const double* start, const double* coef,
                         std::size_t terms, double* out) {
  for (std::size_t i = 0; i < padded(table.rows) / kWidth; i += kGroup) {
    Vec group[kGroup];
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kGroup; ++g) {
      group[g] = start != nullptr ? as_vectors(start)[i + g] : Vec{};
    }
    subtract_group(table, i, coef, terms, group);
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kGroup; ++g) {
      as_vectors(out)[i + g] = group[g];
    }
  }
}

inline void leverages(TableView table, const Matrix& inverse_factor, double* out) {
  constexpr std::size_t kColumns = kWidth == 8 ? 5 : 2;  // of the factor, for each value loaded
  const std::size_t p = table.predictors;
  for (std::size_t i = 0; i < padded(table.rows) / kWidth; i += kGroup) {
    Vec squares[kGroup] = {};
    const auto add_squares = [&squares](const Vec(&group)[kGroup]) {
      TRIMREG_UNROLL
      for (std::size_t g = 0; g < kGroup; ++g) {
        squares[g] += group[g] * group[g];
      }
    };
    std::size_t j = 0;
    for (; j < p % kColumns; ++j) {
      Vec group[kGroup] = {};
      subtract_group(table, i, inverse_factor.column(j), j + 1, group);
      add_squares(group);
    }
    for (; j < p; j += kColumns) {
      Vec groups[kColumns][kGroup] = {};
      for (std::size_t k = 0; k < j + kColumns; ++k) {
        const Vec* x = as_vectors(table.column(k)) + i;
        TRIMREG_UNROLL
        for (std::size_t c = 0; c < kColumns; ++c) {
          const Vec entry = splat(inverse_factor(k, j + c));
          TRIMREG_UNROLL
          for (std::size_t g = 0; g < kGroup; ++g) {
            groups[c][g] += entry * x[g];
          }
        }
      }
      TRIMREG_UNROLL
      for (const auto& group : groups) {
        add_squares(group);
      }
    }
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kGroup; ++g) {
      as_vectors(out)[i + g] = squares[g];
    }
  }
}

inline Vec weights_at(const TableView& table, std::size_t at) {
  return table.weights != nullptr ? as_vectors(table.weights)[at] : splat(1);
}

struct RowSource {
  const Vec* data;
  std::size_t stride;
  double* sums;
  std::size_t ahead = 0;  // how far to look for the next tile

  [[nodiscard]] Vec at(std::size_t i, std::size_t column) const {
    return data[column * stride + i];
  }
  void deliver(std::size_t slot, Vec sum) const { sums[slot] += lane_sum(sum); }
  void prefetch(std::size_t i, std::size_t column) const {
    __builtin_prefetch(data + column * stride + i + ahead, 0, 2);
  }
  void checkpoint() const {}  // a chunk of rows never takes long
};

inline void add_cross_products(TableView table, const double* residuals, double limit,
                               double* sums) {
  constexpr std::size_t kTile = 256 / kWidth;  // keeps a tile of every column in the first cache
  const std::size_t total = padded(table.rows) / kWidth;
  Vec covered[kTile];
  Vec kept[kTile];
  Vec squares{};
  for (std::size_t begin = 0; begin < total; begin += kTile) {
    const std::size_t count = std::min(kTile, total - begin);
    for (std::size_t i = 0; i < count; ++i) {
      const Vec r = as_vectors(residuals)[begin + i];
      const Mask inside = magnitude(r) <= limit;
      const Vec within = inside ? r : Vec{};
      covered[i] = inside ? weights_at(table, begin + i) : Vec{};
      kept[i] = within * covered[i];
      squares += kept[i] * within;
    }
    const RowSource source{as_vectors(table.data) + begin, table.stride / kWidth, sums,
                           std::min(kTile, total - begin - count)};
    sum_cross_products(source, table.predictors, covered, kept, count);
  }
  sums[packed_size(table.predictors + 1) - 1] += lane_sum(squares);
}

}  // namespace trimreg::TRIMREG_LOOPS

#endif
