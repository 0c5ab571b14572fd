#ifndef TRIMREG_KERNELS_LOOPS_NORMAL_EQUATIONS_H
#define TRIMREG_KERNELS_LOOPS_NORMAL_EQUATIONS_H

// Forming and solving the normal equations, for one fit or for one fit in each lane.

#include "kernels/loops/vec.h"

namespace trimreg::TRIMREG_LOOPS {

// Cross-products are summed in blocks whose sums all fit in the registers: there are 32 with
// AVX-512, and otherwise 16. Each value that is loaded then serves several sums.
constexpr std::size_t kSide = kWidth == 8 ? 5 : 3;

// The N columns from `first`, with each other and with the residuals, whose sums go to row `last`.
// `count` is even.
template <std::size_t N, class Source>
inline void sum_triangle(const Source& source, const Vec* covered, const Vec* residuals,
                         std::size_t count, std::size_t first, std::size_t last) {
  constexpr std::size_t kCopies = N <= 2 ? 2 : 1;  // enough to hide the latency of an addition
  Vec sums[kCopies][N + 1][N] = {};
  for (std::size_t i = 0; i < count; i += kCopies) {
    TRIMREG_UNROLL
    for (std::size_t copy = 0; copy < kCopies; ++copy) {
      Vec values[N];
      TRIMREG_UNROLL
      for (std::size_t r = 0; r < N; ++r) {
        values[r] = source.at(i + copy, first + r);
        source.prefetch(i + copy, first + r);
        const Vec factor = covered[i + copy] * values[r];
        TRIMREG_UNROLL
        for (std::size_t c = 0; c <= r; ++c) {
          sums[copy][r][c] += factor * values[c];
        }
        sums[copy][N][r] += residuals[i + copy] * values[r];
      }
    }
  }
  TRIMREG_UNROLL
  for (std::size_t r = 0; r <= N; ++r) {
    TRIMREG_UNROLL
    for (std::size_t c = 0; c < r + static_cast<std::size_t>(r < N); ++c) {
      source.deliver(packed_index(r < N ? first + r : last, first + c),
                     kCopies == 2 ? sums[0][r][c] + sums[kCopies - 1][r][c] : sums[0][r][c]);
    }
  }
}

// The N columns from `row` with the kSide columns from `column`.
template <std::size_t N, class Source>
inline void sum_rectangle(const Source& source, const Vec* covered, std::size_t count,
                          std::size_t row, std::size_t column) {
  Vec sums[N][kSide] = {};
  for (std::size_t i = 0; i < count; ++i) {
    Vec factors[N];
    TRIMREG_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      factors[r] = covered[i] * source.at(i, row + r);
    }
    TRIMREG_UNROLL
    for (std::size_t c = 0; c < kSide; ++c) {
      const Vec value = source.at(i, column + c);
      TRIMREG_UNROLL
      for (std::size_t r = 0; r < N; ++r) {
        sums[r][c] += factors[r] * value;
      }
    }
  }
  TRIMREG_UNROLL
  for (std::size_t r = 0; r < N; ++r) {
    TRIMREG_UNROLL
    for (std::size_t c = 0; c < kSide; ++c) {
      source.deliver(packed_index(row + r, column + c), sums[r][c]);
    }
  }
}

// All cross-products but the residuals' own, from row `first` on. Outside the subset, `covered`
// and `residuals` are 0.
template <std::size_t N = kSide, class Source>
inline void sum_cross_products(const Source& source, std::size_t predictors, const Vec* covered,
                               const Vec* residuals, std::size_t count, std::size_t first = 0) {
  for (; first + N <= predictors; first += N) {
    if (first >= 16 * kSide) {
      source.checkpoint();
    }
    sum_triangle<N>(source, covered, residuals, count, first, predictors);
    for (std::size_t column = 0; column < first; column += kSide) {
      sum_rectangle<N>(source, covered, count, first, column);
    }
  }
  if constexpr (N > 1) {
    if (first < predictors) {
      sum_cross_products<N - 1>(source, predictors, covered, residuals, count, first);
    }
  }
}

// For each column from `first` on, the sum over i < count of left[i] times that column. `count` is
// a multiple of 4.
template <std::size_t N = 8, class Source>
inline void sum_columns(const Source& source, std::size_t columns, const Vec* left,
                        std::size_t count, std::size_t first = 0) {
  constexpr std::size_t kCopies = N <= 2 ? 4 : (N <= 4 ? 2 : 1);
  for (; first + N <= columns; first += N) {
    Vec sums[kCopies][N] = {};
    for (std::size_t i = 0; i < count; i += kCopies) {
      TRIMREG_UNROLL
      for (std::size_t copy = 0; copy < kCopies; ++copy) {
        TRIMREG_UNROLL
        for (std::size_t k = 0; k < N; ++k) {
          sums[copy][k] += left[i + copy] * source.at(i + copy, first + k);
        }
      }
    }
    TRIMREG_UNROLL
    for (std::size_t k = 0; k < N; ++k) {
      TRIMREG_UNROLL
      for (std::size_t copy = 1; copy < kCopies; ++copy) {
        sums[0][k] += sums[copy][k];
      }
      source.deliver(first + k, sums[0][k]);
    }
  }
  if constexpr (N > 1) {
    sum_columns<(N > 4 ? 4 : N - 1)>(source, columns, left, count, first);
  }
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

constexpr std::size_t kDots = 4;  // products in flight

// The products of `shared` with several others at once, which hides the latency of each sum.
template <class Number>
[[gnu::always_inline]] inline void dot_group(const Number* const (&others)[kDots],
                                             const Number* shared, std::size_t size,
                                             Number (&dots)[kDots]) {
  for (std::size_t k = 0; k < size; ++k) {
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kDots; ++g) {
      dots[g] += others[g][k] * shared[k];
    }
  }
}

// Solves by LDL' in place, and returns the fall in the sum of squares. A dependent column gets a
// step of 0, so a level with no covered rows keeps its effect and the cost still falls.
template <class Number>
inline Number solve_in_place(std::size_t predictors, Number* sums, Number* step) {
  constexpr double kDependent = 1e-13;
  const Number zero{};
  Number* reciprocals = step;
  Number explained{};
  // Rows up to k hold L, and those below it L D.
  for (std::size_t k = 0;; ++k) {
    Number* row = sums + packed_index(k, 0);
    explained = zero;
    for (std::size_t m = 0; m < k; ++m) {
      const Number scaled = row[m];
      row[m] = scaled * reciprocals[m];
      explained += row[m] * scaled;
    }
    if (k == predictors) {
      break;
    }
    const Number pivot = row[k] - explained;
    reciprocals[k] = pivot > kDependent * row[k] ? 1 / pivot : zero;
    std::size_t j = k + 1;
    for (; j + kDots <= predictors + 1; j += kDots) {
      const Number* const below[kDots] = {sums + packed_index(j, 0), sums + packed_index(j + 1, 0),
                                          sums + packed_index(j + 2, 0),
                                          sums + packed_index(j + 3, 0)};
      Number dots[kDots] = {};
      dot_group(below, row, k, dots);
      TRIMREG_UNROLL
      for (std::size_t g = 0; g < kDots; ++g) {
        sums[packed_index(j + g, k)] -= dots[g];
      }
    }
    for (; j <= predictors; ++j) {
      sums[packed_index(j, k)] -= short_dot(sums + packed_index(j, 0), row, k);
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
