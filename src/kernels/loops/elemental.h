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
    for (std::size_t d = 0; d < free; ++d) {
      reach[d] = short_dot(basis + d * p, row, p);
    }
    squared = short_dot(reach, reach, free);
    pending = ~(squared > kDependent * short_dot(row, row, p));
  }
  return pending ? Vec{} : squared;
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
    for (std::size_t j = 0; j < p; ++j) {
      Vec sum{};
      for (std::size_t d = 0; d < free; ++d) {
        sum += basis[d * p + j] * reach[d];
      }
      move[j] = sum;
      coef[j] += distance * sum;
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
      for (std::size_t j = 0; j < p; ++j) {
        basis[d * p + j] -= reach[d] * move[j];
      }
    }
  }
}

}  // namespace trimreg::TRIMREG_LOOPS

#endif
