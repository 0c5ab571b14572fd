#ifndef TRIMREG_KERNELS_LOOPS_LANES_H
#define TRIMREG_KERNELS_LOOPS_LANES_H

// C-steps with one fit in each lane: residuals, threshold, cross-products and solve.

#include "kernels/loops/normal_equations.h"

namespace trimreg::TRIMREG_LOOPS {

constexpr std::size_t kLaneRows = 4;  // rows in flight

struct LaneSource {
  const double* data;
  std::size_t stride;
  Vec* sums;
  Context* context;

  [[nodiscard]] Vec at(std::size_t i, std::size_t column) const {
    return splat(data[column * stride + i]);
  }
  void deliver(std::size_t slot, Vec sum) const { sums[slot] = sum; }
  void checkpoint() const { context->checkpoint(); }
};

inline void lane_residuals(const TableView& table, std::size_t rows, const Vec* coef,
                           Vec* residuals, Vec* sizes) {
  for (std::size_t i = 0; i < rows; i += kLaneRows) {
    Vec group[kLaneRows];
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kLaneRows; ++g) {
      group[g] = splat(table.column(table.predictors)[i + g]);
    }
    for (std::size_t j = 0; j < table.predictors; ++j) {
      const double* x = table.column(j) + i;
      TRIMREG_UNROLL
      for (std::size_t g = 0; g < kLaneRows; ++g) {
        group[g] -= coef[j] * x[g];
      }
    }
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kLaneRows; ++g) {
      residuals[i + g] = group[g];
      sizes[i + g] = magnitude(group[g]);
    }
  }
}

// A first guess at the threshold that outliers cannot move far: a median of three medians of three.
inline Vec median_of_three(Vec a, Vec b, Vec c) {
  return larger(smaller(a, b), smaller(larger(a, b), c));
}
inline Vec typical_size(const Vec* sizes, std::size_t rows) {
  Vec medians[3];
  for (std::size_t k = 0; k < 3; ++k) {
    medians[k] =
        median_of_three(sizes[k * rows / 9], sizes[(k + 3) * rows / 9], sizes[(k + 6) * rows / 9]);
  }
  return median_of_three(medians[0], medians[1], medians[2]);
}

inline Vec lane_counts(const Vec* sizes, std::size_t rows, Vec limit) {
  Vec counts[kLaneRows] = {};
  const Vec one = splat(1);
  for (std::size_t i = 0; i < rows; i += kLaneRows) {
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kLaneRows; ++g) {
      if constexpr (kWidth == 8) {  // a masked addition is one instruction there
        counts[g] = sizes[i + g] <= limit ? counts[g] + one : counts[g];
      } else {
        counts[g] += keep_bits(one, sizes[i + g] <= limit);
      }
    }
  }
  return counts[0] + counts[1] + counts[2] + counts[3];
}

// Halfway between two positive numbers on a logarithmic scale, near enough.
inline Vec geometric_middle(Vec low, Vec high) {
  return reinterpret_cast<Vec>((reinterpret_cast<Mask>(low) >> 1) +
                               (reinterpret_cast<Mask>(high) >> 1));
}

// A limit that takes in between covered - slack and covered rows, found by interpolating counts.
// Where ties allow none, the least limit seen that takes in more.
inline Vec lane_threshold(const Vec* sizes, std::size_t rows, const LaneSteps& plan, Vec guess) {
  constexpr int kInterpolations = 6;
  constexpr int kPasses = 28;
  constexpr double kLargest = std::numeric_limits<double>::max();
  const auto most = static_cast<double>(plan.covered);
  const double fewest = most - static_cast<double>(plan.slack);
  const double target = (most + fewest) / 2;
  Vec low{};
  Vec low_count{};
  Vec high = splat(kLargest);
  Vec high_count = splat(static_cast<double>(rows));
  guess = guess < kLargest ? guess : splat(1);
  for (int pass = 0; pass < kPasses; ++pass) {
    const Vec count = lane_counts(sizes, rows, guess);
    const Mask too_few = count < fewest;
    const Mask too_many = (count > most) & (guess > 0);
    if (!any(too_few | too_many)) {
      return guess;
    }
    low = too_few ? guess : low;
    low_count = too_few ? count : low_count;
    high = too_few ? high : guess;
    high_count = too_few ? high_count : count;
    Vec next{};
    if (pass >= kInterpolations && pass % 2 == 0) {
      next = geometric_middle(low, high);
    } else {
      const Vec between = low + (high - low) * ((target - low_count) / (high_count - low_count));
      const Vec beyond = low * ((target + 1 + pass * pass) / (low_count + 1));
      next = high < kLargest ? between : (low > 0 ? beyond : splat(1));
    }
    guess = (too_few | too_many) ? next : guess;
  }
  return high;
}

// Turns `sizes` into 0/1 and zeroes the residuals left out. Returns the sum of squares, corrected
// to `covered` rows at the price of the largest one taken.
inline Vec cover_lanes(Vec* residuals, Vec* sizes, std::size_t rows, Vec limit,
                       std::size_t covered) {
  Vec squares[2] = {};
  Vec counts[2] = {};
  Vec largest[2] = {};
  for (std::size_t i = 0; i < rows; i += 2) {
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < 2; ++g) {
      const Mask inside = sizes[i + g] <= limit;
      const Vec r = inside ? residuals[i + g] : Vec{};
      const Vec weight = inside ? splat(1) : Vec{};
      residuals[i + g] = r;
      sizes[i + g] = weight;
      squares[g] += r * r;
      counts[g] += weight;
      largest[g] = larger(largest[g], magnitude(r));
    }
  }
  const Vec edge = larger(largest[0], largest[1]);
  const Vec count = counts[0] + counts[1];
  const Vec cost = squares[0] + squares[1] + (static_cast<double>(covered) - count) * edge * edge;
  return count > 0 ? cost : splat(kInfinity);
}

inline void concentrate_lanes(TableView table, LaneSteps plan, double* coefs, double* costs,
                              Context& context) {
  // Any stretch up to 2 still lowers the cost, and plain steps fall far short of the fixed point.
  constexpr double kStretch = 1.7;
  const std::size_t p = table.predictors;
  const std::size_t rows = (table.rows + kLaneRows - 1) / kLaneRows * kLaneRows;
  Buffer scratch((2 * rows + p + packed_size(p + 1)) * kWidth);
  Vec* residuals = as_vectors(scratch.data());
  Vec* sizes = residuals + rows;
  Vec* step = sizes + rows;
  Vec* sums = step + p;
  Vec* coef = as_vectors(coefs);
  Vec limit{};
  Vec cost{};
  for (int done = 0; done < plan.steps; ++done) {
    context.checkpoint();
    lane_residuals(table, rows, coef, residuals, sizes);
    limit = lane_threshold(sizes, rows, plan, done == 0 ? typical_size(sizes, table.rows) : limit);
    cost = cover_lanes(residuals, sizes, rows, limit, plan.covered);
    sum_cross_products(LaneSource{table.data, table.stride, sums, &context}, p, sizes, residuals,
                       rows);
    cost -= solve_in_place(p, sums, step);
    const double stretch = done + 1 < plan.steps && done > 0 ? kStretch : 1;
    for (std::size_t j = 0; j < p; ++j) {
      coef[j] += stretch * step[j];
    }
  }
  *as_vectors(costs) = cost < kInfinity ? magnitude(cost) : splat(kInfinity);
}

}  // namespace trimreg::TRIMREG_LOOPS

#endif
