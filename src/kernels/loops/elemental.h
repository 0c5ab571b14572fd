#ifndef TRIMREG_KERNELS_LOOPS_ELEMENTAL_H
#define TRIMREG_KERNELS_LOOPS_ELEMENTAL_H

// Elemental fits, one in each lane. A fit takes rows one at a time and keeps an orthonormal basis
// of the directions still free; a row that none of them moves is dependent, and is skipped.

#include "kernels/loops/normal_equations.h"

namespace trimreg::TRIMREG_LOOPS {

// A step that visits every row once, in an order of the lane's own.
inline std::size_t coprime_step(std::size_t rows, Random& random) {
  std::size_t step = 1 + random.below(rows);
  while (std::gcd(step, rows) != 1) {
    --step;
  }
  return step;
}

// Gives each lane a row that is independent of its earlier ones, if there is any, and that row's
// `reach` along each of the `free` directions. Returns the squared reach, or 0 where none is left.
inline Vec draw_independent_rows(const TableView& table, Random* streams, const Vec* basis,
                                 std::size_t free, Vec* row, Vec* reach) {
  constexpr double kDependent = 1e-18;
  constexpr std::size_t kFreshDraws = 4;
  const std::size_t p = table.predictors;
  std::size_t positions[kWidth] = {};
  std::size_t steps[kWidth] = {};
  Mask pending = Mask{} - 1;
  Vec squared{};
  for (std::size_t tries = 0; tries < table.rows + kFreshDraws && any(pending); ++tries) {
    for (std::size_t k = 0; k < kWidth; ++k) {
      if (pending[k] == 0) {
        continue;
      }
      if (tries == kFreshDraws) {
        steps[k] = coprime_step(table.rows, streams[k]);
      }
      positions[k] = tries < kFreshDraws ? streams[k].below(table.rows)
                                         : (positions[k] + steps[k]) % table.rows;
      for (std::size_t j = 0; j <= p; ++j) {
        reinterpret_cast<double*>(row + j)[k] = table.column(j)[positions[k]];
      }
    }
    std::size_t d = 0;
    for (; d + kDots <= free; d += kDots) {
      const Vec* first = basis + d * p;
      Vec dots[kDots] = {};
      dot_group({first, first + p, first + 2 * p, first + 3 * p}, row, p, dots);
      TRIMREG_UNROLL
      for (std::size_t g = 0; g < kDots; ++g) {
        reach[d + g] = dots[g];
      }
    }
    for (; d < free; ++d) {
      reach[d] = short_dot(basis + d * p, row, p);
    }
    squared = short_dot(reach, reach, free);
    pending = ~(squared > kDependent * short_dot(row, row, p));
  }
  return pending ? Vec{} : squared;
}

// sum = the first `count` directions, each times its amount
inline void combine_directions(const Vec* basis, std::size_t p, const Vec* amounts,
                               std::size_t count, Vec* sum) {
  std::fill_n(sum, p, Vec{});
  std::size_t d = 0;
  for (; d + 4 <= count; d += 4) {
    const Vec* first = basis + d * p;
    const Vec by[4] = {amounts[d], amounts[d + 1], amounts[d + 2], amounts[d + 3]};
    for (std::size_t j = 0; j < p; ++j) {
      sum[j] += by[0] * first[j] + by[1] * first[p + j] + by[2] * first[2 * p + j] +
                by[3] * first[3 * p + j];
    }
  }
  for (; d < count; ++d) {
    for (std::size_t j = 0; j < p; ++j) {
      sum[j] += amounts[d] * basis[d * p + j];
    }
  }
}

inline void elemental_fits(TableView table, Random* streams, double* coefs, Context& context) {
  const std::size_t p = table.predictors;
  Buffer scratch((p * p + 3 * p + 1) * kWidth);
  Vec* basis = as_vectors(scratch.data());
  Vec* reach = basis + p * p;
  Vec* move = reach + p;
  Vec* row = move + p;
  Vec* coef = as_vectors(coefs);
  for (std::size_t j = 0; j < p; ++j) {
    coef[j] = Vec{};
    for (std::size_t d = 0; d < p; ++d) {
      basis[d * p + j] = splat(j == d ? 1 : 0);
    }
  }
  for (std::size_t free = p; free > 0; --free) {
    if (free % 16 == 0) {  // reading the clock costs more than a small model's step
      context.checkpoint();
    }
    const Vec squared = draw_independent_rows(table, streams, basis, free, row, reach);
    if (!any(squared > 0)) {
      return;
    }
    // The shortest move that puts the fit through the row.
    const Vec distance = squared > 0 ? (row[p] - short_dot(coef, row, p)) / squared : Vec{};
    combine_directions(basis, p, reach, free, move);
    for (std::size_t j = 0; j < p; ++j) {
      coef[j] += distance * move[j];
    }
    // A Householder reflection turns the last direction into that move, which is then dropped.
    const std::size_t last = free - 1;
    Vec length{};
    for (std::size_t k = 0; k < kWidth; ++k) {
      length[k] = std::copysign(std::sqrt(squared[k]), reach[last][k]);
    }
    const Vec scale = squared > 0 ? 1 / (squared + length * reach[last]) : Vec{};
    for (std::size_t j = 0; j < p; ++j) {
      move[j] = (move[j] + length * basis[last * p + j]) * scale;
    }
    for (std::size_t d = 0; d < last; ++d) {
      const Vec along = reach[d];
      Vec* direction = basis + d * p;
      TRIMREG_UNROLL
      for (std::size_t j = 0; j < p; ++j) {
        direction[j] -= along * move[j];
      }
    }
  }
}

}  // namespace trimreg::TRIMREG_LOOPS

#endif
