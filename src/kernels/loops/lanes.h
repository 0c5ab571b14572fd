#ifndef TRIMREG_KERNELS_LOOPS_LANES_H
#define TRIMREG_KERNELS_LOOPS_LANES_H

// C-steps with one fit in each lane: residuals, threshold, cross-products and solve.

#include "kernels/loops/rows.h"

namespace trimreg::TRIMREG_LOOPS {

constexpr std::size_t kLaneRows = 8;  // rows in flight
constexpr std::size_t lane_rows(std::size_t rows) {
  return (rows + kLaneRows - 1) / kLaneRows * kLaneRows;
}

struct LaneSource {
  const double* data;
  std::size_t stride;
  Vec* sums;
  Context* context;

  [[nodiscard]] Vec at(std::size_t i, std::size_t column) const {
    return splat(data[column * stride + i]);
  }
  void deliver(std::size_t slot, Vec sum) const { sums[slot] = sum; }
  void prefetch(std::size_t /*i*/, std::size_t /*column*/) const {}
  void checkpoint() const { context->checkpoint(); }
};

// Calls use(row, residual) for every row. Without `Response`, that is taken to be 0.
template <bool Response = true, class Use>
[[gnu::always_inline]] inline void lane_residuals(const TableView& table, std::size_t rows,
                                                  const Vec* coef, const Use& use) {
  for (std::size_t i = 0; i < rows; i += kLaneRows) {
    Vec group[kLaneRows] = {};
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kLaneRows; ++g) {
      group[g] = Response ? splat(table.column(table.predictors)[i + g]) : Vec{};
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
      use(i + g, group[g]);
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
  Vec counts[4] = {};
  const Vec one = splat(1);
  for (std::size_t i = 0; i < rows; i += kLaneRows) {
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kLaneRows; ++g) {
      if constexpr (kWidth == 8) {  // a masked addition is one instruction there
        counts[g % 4] = sizes[i + g] <= limit ? counts[g % 4] + one : counts[g % 4];
      } else {
        counts[g % 4] += keep_bits(one, sizes[i + g] <= limit);
      }
    }
  }
  return counts[0] + counts[1] + counts[2] + counts[3];
}

struct LaneTally {
  Vec weight{};
  Vec last_weight{};  // of the farthest row within the limit, which may be covered in part
};

inline LaneTally lane_tally(const Vec* sizes, const double* weights, std::size_t rows, Vec limit) {
  LaneTally parts[2];
  Vec last[2] = {splat(-1), splat(-1)};
  for (std::size_t i = 0; i < rows; i += 2) {
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < 2; ++g) {
      const Vec weight = splat(weights[i + g]);
      const Vec size = sizes[i + g] <= limit ? sizes[i + g] : splat(-1);
      parts[g].weight += sizes[i + g] <= limit ? weight : Vec{};
      parts[g].last_weight = size > last[g] ? weight : parts[g].last_weight;
      last[g] = larger(size, last[g]);
    }
  }
  return {parts[0].weight + parts[1].weight,
          last[0] > last[1] ? parts[0].last_weight : parts[1].last_weight};
}

// Halfway between two positive numbers on a logarithmic scale, near enough.
inline Vec geometric_middle(Vec low, Vec high) {
  return reinterpret_cast<Vec>((reinterpret_cast<Mask>(low) >> 1) +
                               (reinterpret_cast<Mask>(high) >> 1));
}

// A limit that takes in between covered - slack and covered rows, found by interpolating counts.
// Where ties allow none, the least limit seen that takes in more.
template <bool Weighted>
inline Vec lane_threshold(const Vec* sizes, const double* weights, std::size_t rows, double total,
                          const LaneSteps& plan, Vec guess) {
  constexpr int kInterpolations = 6;
  constexpr int kPasses = 28;
  constexpr double kLargest = std::numeric_limits<double>::max();
  const double most = plan.covered;
  const double fewest = (most - plan.slack) * (Weighted ? 1 - 1e-12 : 1);
  const double target = (most + fewest) / 2;
  const double each = total / static_cast<double>(rows);
  Vec low{};
  Vec low_count{};
  Vec high = splat(kLargest);
  Vec high_count = splat(total);
  guess = guess < kLargest ? guess : splat(1);
  for (int pass = 0; pass < kPasses; ++pass) {
    Vec count;
    Mask too_many;
    if constexpr (Weighted) {
      const LaneTally tally = lane_tally(sizes, weights, rows, guess);
      count = tally.weight;
      too_many = (count > most) & (count - tally.last_weight >= fewest) & (guess > 0);
    } else {
      count = lane_counts(sizes, rows, guess);
      too_many = (count > most) & (guess > 0);
    }
    const Mask too_few = count < fewest;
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
      const Vec beyond = low * ((target + each * (1 + pass * pass)) / (low_count + each));
      next = high < kLargest ? between : (low > 0 ? beyond : splat(1));
    }
    guess = (too_few | too_many) ? next : guess;
  }
  return high;
}

// The arrays behind one vector of fits.
template <bool Weighted>
struct LaneWork {
  LaneWork(const TableView& view, Context& owner)
      : table(view),
        context(&owner),
        rows(lane_rows(view.rows)),
        total(Weighted ? std::accumulate(view.weights, view.weights + rows, 0.0)
                       : static_cast<double>(rows)),
        scratch((2 * rows + view.predictors + packed_size(view.predictors + 1)) * kWidth),
        residuals(as_vectors(scratch.data())),
        sizes(residuals + rows),
        step(sizes + rows),
        sums(step + view.predictors) {}

  // Leaves each row's covered weight in `sizes`, and that times its residual in `residuals`.
  // Returns the cost, corrected to the plan's weight at the price of the largest residual taken.
  template <Criterion Kind = Criterion::kLts>
  Vec cover(const Vec* coef, const LaneSteps& plan, bool first) {
    lane_residuals(table, rows, coef, [r = residuals, s = sizes](std::size_t i, Vec residual) {
      r[i] = residual;
      s[i] = magnitude(residual);
    });
    limit = lane_threshold<Weighted>(sizes, table.weights, rows, total, plan,
                                     first ? typical_size(sizes, table.rows) : limit);
    const Sums taken = take<Kind>(Weighted ? edge_of(plan.covered) : Edge{});
    const Vec missing = plan.covered - taken.weight;
    Vec cost = taken.loss + missing * loss<Kind>(taken.largest);
    if constexpr (Kind == Criterion::kLms) {
      cost = loss<Kind>(taken.largest * (1 + larger(missing, Vec{}) / taken.weight));
    }
    return taken.weight > 0 ? cost : splat(kInfinity);
  }

  // The cross-products of the covered rows.
  void sum_up() {
    sum_cross_products(LaneSource{table.data, table.stride, sums, context}, table.predictors, sizes,
                       residuals, rows);
  }

  TableView table;
  Context* context;
  std::size_t rows;
  double total;
  Buffer scratch;
  Vec* residuals;
  Vec* sizes;
  Vec* step;
  Vec* sums;
  Vec limit{};

 private:
  struct Sums {
    Vec loss{};
    Vec weight{};
    Vec largest{};
  };

  // The largest size within the limit, and the most weight that a row of that size may add.
  struct Edge {
    Vec size{};
    Vec room{};
  };

  template <Criterion Kind>
  static Vec loss(Vec r) {
    return Kind == Criterion::kLta ? magnitude(r) : r * r;
  }

  [[nodiscard]] Edge edge_of(double covered) const {
    Vec largest[2] = {};
    for (std::size_t i = 0; i < rows; i += 2) {
      largest[0] = larger(largest[0], sizes[i] <= limit ? sizes[i] : Vec{});
      largest[1] = larger(largest[1], sizes[i + 1] <= limit ? sizes[i + 1] : Vec{});
    }
    const Vec size = larger(largest[0], largest[1]);
    Vec inside[2] = {};
    for (std::size_t i = 0; i < rows; i += 2) {
      inside[0] += sizes[i] < size ? splat(table.weights[i]) : Vec{};
      inside[1] += sizes[i + 1] < size ? splat(table.weights[i + 1]) : Vec{};
    }
    return {size, larger(covered - inside[0] - inside[1], Vec{})};
  }

  template <Criterion Kind>
  Sums take(const Edge& edge) {
    Vec* const r = residuals;
    Vec* const s = sizes;
    const Vec most = limit;
    Sums parts[2];
    for (std::size_t i = 0, end = rows; i < end; i += 2) {
      TRIMREG_UNROLL
      for (std::size_t g = 0; g < 2; ++g) {
        const Mask inside = s[i + g] <= most;
        const Vec residual = inside ? r[i + g] : Vec{};
        Vec weight = inside ? splat(Weighted ? table.weights[i + g] : 1) : Vec{};
        if constexpr (Weighted) {
          weight = s[i + g] < edge.size ? weight : smaller(weight, edge.room);
        }
        r[i + g] = Weighted ? weight * residual : residual;
        s[i + g] = weight;
        parts[g].loss += Weighted ? weight * loss<Kind>(residual) : loss<Kind>(residual);
        parts[g].weight += weight;
        parts[g].largest = larger(parts[g].largest, magnitude(residual));
      }
    }
    return {parts[0].loss + parts[1].loss, parts[0].weight + parts[1].weight,
            larger(parts[0].largest, parts[1].largest)};
  }
};

template <bool Weighted>
inline void least_squares_steps(const TableView& table, const LaneSteps& plan, Vec* coef, Vec& cost,
                                Context& context) {
  // Any stretch up to 2 still lowers the cost, and plain steps fall far short of the fixed point.
  constexpr double kStretch = 1.7;
  LaneWork<Weighted> work(table, context);
  for (int done = 0; done < plan.steps; ++done) {
    context.checkpoint();
    cost = work.cover(coef, plan, done == 0);
    work.sum_up();
    cost -= solve_in_place(table.predictors, work.sums, work.step);
    const double stretch = done + 1 < plan.steps && done > 0 ? kStretch : 1;
    for (std::size_t j = 0; j < table.predictors; ++j) {
      coef[j] += stretch * work.step[j];
    }
  }
}

}  // namespace trimreg::TRIMREG_LOOPS

#endif
