#ifndef TRIMREG_KERNELS_LOOPS_CONJUGATE_H
#define TRIMREG_KERNELS_LOOPS_CONJUGATE_H

// C-steps for many predictors. Each lane's own cross-products would cost p^2 / 2 a row, while a few
// conjugate gradients, at 2 p a row each, get nearly all of the step's gain.

#include "kernels/loops/lanes.h"

namespace trimreg::TRIMREG_LOOPS {

// out = metric * vector. The spare entries of `vector`, up to lane_rows(), are 0.
inline void apply_metric(const TableView& metric, const Vec* vector, Vec* out) {
  sum_columns(LaneSource{metric.data, metric.stride, out, nullptr}, metric.predictors, vector,
              lane_rows(metric.rows));
}

// A start through a fill value is too far out to come back by gradients, and begins again at 0.
template <bool Weighted>
inline bool restart_lost_lanes(const LaneWork<Weighted>& work, Vec cost, Vec* coef) {
  constexpr double kLost = 1e4;
  const double* y = work.table.column(work.table.predictors);
  Vec at_zero{};
  for (std::size_t i = 0; i < work.rows; ++i) {
    at_zero += work.sizes[i] > 0 ? work.sizes[i] * (y[i] * y[i]) : Vec{};
  }
  const Mask lost = cost > kLost * at_zero;
  for (std::size_t j = 0; j < work.table.predictors; ++j) {
    coef[j] = lost ? Vec{} : coef[j];
  }
  return any(lost);
}

template <bool Weighted>
inline void conjugate_steps(const TableView& table, const LaneSteps& plan, Vec* coef, Vec& cost,
                            Context& context) {
  constexpr int kGradients = 3;
  constexpr double kStretch = 1.7;
  const std::size_t p = table.predictors;
  LaneWork<Weighted> work(table, context);
  Buffer scratch((3 * lane_rows(p) + work.rows) * kWidth);
  Vec* gradient = as_vectors(scratch.data());
  Vec* steepest = gradient + lane_rows(p);
  Vec* direction = steepest + lane_rows(p);
  Vec* changes = direction + lane_rows(p);
  for (int done = 0; done < plan.steps; ++done) {
    context.checkpoint();
    cost = work.cover(coef, plan, done == 0);
    if (restart_lost_lanes(work, cost, coef)) {
      cost = work.cover(coef, plan, true);
    }
    std::fill_n(gradient, 3 * lane_rows(p), Vec{});
    const double stretch = done + 1 < plan.steps && done > 0 ? kStretch : 1;
    Vec last_slope = splat(kInfinity);
    for (int k = 0; k < kGradients; ++k) {
      sum_columns(LaneSource{table.data, table.stride, gradient, &context}, p, work.residuals,
                  work.rows);
      apply_metric(plan.metric, gradient, steepest);
      const Vec slope = short_dot(gradient, steepest, p);
      const Vec carry = last_slope > 0 ? slope / last_slope : Vec{};
      for (std::size_t j = 0; j < p; ++j) {
        direction[j] = steepest[j] + carry * direction[j];
      }
      Vec curvature{};
      lane_residuals<false>(table, work.rows, direction, [&](std::size_t i, Vec change) {
        changes[i] = work.sizes[i] * change;
        curvature += changes[i] * change;
      });
      const Vec length = slope / curvature;
      const Mask moves = (length > 0) & (length < kInfinity);
      for (std::size_t j = 0; j < p; ++j) {
        coef[j] += moves ? stretch * length * direction[j] : Vec{};
      }
      cost -= moves ? length * slope : Vec{};
      for (std::size_t i = 0; i < work.rows && k + 1 < kGradients; ++i) {
        work.residuals[i] += length * changes[i];
      }
      last_slope = slope;
    }
  }
}

}  // namespace trimreg::TRIMREG_LOOPS

#endif
