#ifndef TRIMREG_KERNELS_LOOPS_NORMAL_EQUATIONS_H
#define TRIMREG_KERNELS_LOOPS_NORMAL_EQUATIONS_H

// Forming and solving the normal equations, for one fit or for one fit in each lane.

#include "kernels/loops/vec.h"

namespace trimreg::TRIMREG_LOOPS {

// Sums over i < count of left[i] (times column `scale`, if Scaled) times each of N columns.
// `count` is a multiple of 4.
template <std::size_t N, bool Scaled, class Source>
inline void sum_products(const Source& source, const Vec* left, std::size_t count,
                         std::size_t scale, std::size_t first, std::size_t slot) {
  // Enough separate sums to hide the latency of an addition.
  constexpr std::size_t kCopies = N <= 2 ? 4 : (N <= 4 ? 2 : 1);
  Vec sums[kCopies][N] = {};
  for (std::size_t i = 0; i < count; i += kCopies) {
    TRIMREG_UNROLL
    for (std::size_t c = 0; c < kCopies; ++c) {
      const Vec factor = Scaled ? left[i + c] * source.at(i + c, scale) : left[i + c];
      TRIMREG_UNROLL
      for (std::size_t k = 0; k < N; ++k) {
        sums[c][k] += factor * source.at(i + c, first + k);
      }
    }
  }
  TRIMREG_UNROLL
  for (std::size_t k = 0; k < N; ++k) {
    TRIMREG_UNROLL
    for (std::size_t c = 1; c < kCopies; ++c) {
      sums[0][k] += sums[c][k];
    }
    source.deliver(slot + k, sums[0][k]);
  }
}

// Row `row` of the packed cross-products, up to `columns` entries, in runs of at most N.
template <std::size_t N, bool Scaled, class Source>
inline void sum_row(const Source& source, const Vec* left, std::size_t count, std::size_t row,
                    std::size_t first, std::size_t columns) {
  for (; first + N <= columns; first += N) {
    sum_products<N, Scaled>(source, left, count, row, first, packed_index(row, first));
  }
  if constexpr (N > 1) {
    sum_row<N - 1, Scaled>(source, left, count, row, first, columns);
  }
}

// Rows `row` to `row + R - 1`, in whole blocks of C columns that lie under the diagonal. Each value
// that is loaded serves several sums. Returns how many columns were done.
template <std::size_t R, std::size_t C, class Source>
inline std::size_t sum_blocks(const Source& source, const Vec* covered, std::size_t count,
                              std::size_t row) {
  std::size_t first = 0;
  for (; first + C <= row + 1; first += C) {
    Vec sums[R][C] = {};
    for (std::size_t i = 0; i < count; ++i) {
      Vec factors[R];
      TRIMREG_UNROLL
      for (std::size_t r = 0; r < R; ++r) {
        factors[r] = covered[i] * source.at(i, row + r);
      }
      TRIMREG_UNROLL
      for (std::size_t c = 0; c < C; ++c) {
        const Vec value = source.at(i, first + c);
        TRIMREG_UNROLL
        for (std::size_t r = 0; r < R; ++r) {
          sums[r][c] += factors[r] * value;
        }
      }
    }
    TRIMREG_UNROLL
    for (std::size_t r = 0; r < R; ++r) {
      TRIMREG_UNROLL
      for (std::size_t c = 0; c < C; ++c) {
        source.deliver(packed_index(row + r, first + c), sums[r][c]);
      }
    }
  }
  return first;
}

// All cross-products but the residuals' own. Outside the subset, `covered` and `residuals` are 0.
template <class Source>
inline void sum_cross_products(const Source& source, std::size_t predictors, const Vec* covered,
                               const Vec* residuals, std::size_t count) {
  // A block's sums must fit in the registers: there are 32 with AVX-512, and otherwise 16.
  constexpr std::size_t kRows = kWidth == 8 ? 3 : 2;
  constexpr std::size_t kColumns = kWidth == 8 ? 8 : 6;
  for (std::size_t j = 0; j < predictors; j += kRows) {
    if (j % (32 * kRows) == 31 * kRows) {
      source.checkpoint();
    }
    const std::size_t end = std::min(j + kRows, predictors);
    const std::size_t done = end == j + kRows && j + 1 >= kColumns
                                 ? sum_blocks<kRows, kColumns>(source, covered, count, j)
                                 : 0;
    for (std::size_t row = j; row < end; ++row) {
      sum_row<8, true>(source, covered, count, row, done, row + 1);
    }
  }
  sum_row<8, false>(source, residuals, count, predictors, 0, predictors);
}

template <class Number>
inline Number short_dot(const Number* a, const Number* b, std::size_t size) {
  Number even{};
  Number odd{};
  std::size_t k = 0;
  for (; k + 1 < size; k += 2) {
    even += a[k] * b[k];
    odd += a[k + 1] * b[k + 1];
  }
  return k < size ? even + odd + a[k] * b[k] : even + odd;
}

// Solves by LDL' in place, and returns the fall in the sum of squares. A dependent column gets a
// step of 0, so a level with no covered rows keeps its effect and the cost still falls.
template <class Number>
inline Number solve_in_place(std::size_t predictors, Number* sums, Number* step) {
  constexpr double kDependent = 1e-13;
  const Number zero{};
  Number* scaled = step;  // the current row of L D
  Number explained{};
  for (std::size_t j = 0; j <= predictors; ++j) {
    Number* row = sums + packed_index(j, 0);
    explained = zero;
    for (std::size_t k = 0; k < j; ++k) {
      const Number* above = sums + packed_index(k, 0);
      scaled[k] = row[k] - short_dot(scaled, above, k);
      row[k] = scaled[k] * above[k];  // diagonals hold reciprocals
      explained += row[k] * scaled[k];
    }
    if (j < predictors) {
      const Number pivot = row[j] - explained;
      row[j] = pivot > kDependent * row[j] ? 1 / pivot : zero;
    }
  }
  const Number* last = sums + packed_index(predictors, 0);
  for (std::size_t j = 0; j < predictors; ++j) {
    step[j] = last[j];
  }
  for (std::size_t j = predictors; j-- > 1;) {
    const Number* row = sums + packed_index(j, 0);
    const Number known = step[j];
    for (std::size_t k = 0; k < j; ++k) {
      step[k] -= row[k] * known;
    }
  }
  return explained;
}

}  // namespace trimreg::TRIMREG_LOOPS

#endif
