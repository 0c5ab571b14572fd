#ifndef TRIMREG_KERNELS_LOOPS_ANNEAL_H
#define TRIMREG_KERNELS_LOOPS_ANNEAL_H

// The LTA and LMS costs have corners, and LMS a local minimum at nearly every one. These steps,
// with one fit in each lane, go down a smoothed cost whose smoothing shrinks from step to step.

#include "kernels/loops/conjugate.h"

namespace trimreg::TRIMREG_LOOPS {

inline Vec clamp_to_unit(Vec v) { return larger(smaller(v, splat(1)), splat(-1)); }

inline Vec square_root(Vec v) {
  for (std::size_t k = 0; k < kWidth; ++k) {
    v[k] = std::sqrt(v[k]);
  }
  return v;
}

struct AddingLaneSource : LaneSource {
  void deliver(std::size_t slot, Vec sum) const { sums[slot] += sum; }
};

// A row's place in the cover fades from 1 to 0 as its size goes from limit - width to limit +
// width.
struct SoftCover {
  Vec limit;
  Vec width;
  Vec covered{};  // weight
  Vec edge{};     // the weight near the limit: 4/3 of the width times the slope of `covered`
};

// Adds the direction of steepest descent to `pull`, up to a factor.
template <Criterion Kind, bool Weighted>
inline void soft_pass(const TableView& table, std::size_t rows, const Vec* coef, SoftCover& cover,
                      Vec* pull) {
  constexpr std::size_t kTile = 128;
  const Vec sharpness = 1 / cover.width;
  const Vec offset = cover.limit * sharpness;
  Vec scores[kTile];
  Vec covered{};
  Vec edge{};
  for (std::size_t begin = 0; begin < rows; begin += kTile) {
    const std::size_t count = std::min(kTile, rows - begin);
    const TableView tile{table.data + begin, table.stride, count, table.predictors};
    lane_residuals(tile, count, coef, [&](std::size_t i, Vec r) {
      const Vec depth = clamp_to_unit(offset - magnitude(r) * sharpness);
      const Vec nearness = 1 - depth * depth;
      const Vec inside = 0.5 + depth * (0.5 + 0.25 * nearness);
      const double weight = Weighted ? table.weights[begin + i] : 1;
      covered += weight * inside;
      edge += weight * nearness;
      scores[i] = Kind == Criterion::kLms ? with_sign(weight * nearness, r)
                                          : weight * inside * clamp_to_unit(r * sharpness);
    });
    sum_columns(AddingLaneSource{{tile.data, tile.stride, pull, nullptr}}, table.predictors, scores,
                count);
  }
  cover.covered = covered;
  cover.edge = edge;
}

template <Criterion Kind, bool Weighted>
inline void anneal(const TableView& table, const LaneSteps& plan, Vec* coef, Vec& cost,
                   Context& context) {
  constexpr bool kMinimax = Kind == Criterion::kLms;
  constexpr double kGain = kMinimax ? 1.5 : 2;  // in limits, for a slope of 1
  constexpr double kLongest = 0.5;              // in widths
  constexpr double kMomentum = 0.5;
  const std::size_t p = table.predictors;
  LaneWork<Weighted> work(table, context);
  const bool shared = plan.metric.data != nullptr;
  const std::size_t own = shared ? 0 : packed_size(p);
  Buffer scratch((own + p + lane_rows(p + 1)) * kWidth);
  Vec* metric = as_vectors(scratch.data());
  Vec* velocity = metric + own;
  Vec* pull = velocity + p;
  // Turns the pull into a step, and returns the sum of the squared changes in covered residuals.
  const auto solve = [&] {
    if (!shared) {
      std::copy_n(pull, p + 1, std::copy_n(metric, own, work.sums));
      return solve_in_place(p, work.sums, work.step);
    }
    apply_metric(plan.metric, pull, work.step);
    for (std::size_t j = 0; j < p; ++j) {
      work.step[j] *= work.total / plan.covered;
    }
    return short_dot(pull, work.step, p);
  };
  LaneSteps rough = plan;
  rough.slack = plan.covered * std::min(plan.first_width / 4, 0.1);
  work.cover(coef, rough, true);
  if (!shared) {
    work.sum_up();
    std::copy_n(work.sums, own, metric);
  }
  std::fill_n(velocity, p, Vec{});

  const double shrink = std::pow(plan.last_width / plan.first_width, 1.0 / plan.steps);
  double width = plan.first_width;
  for (int done = 0; done < plan.steps; ++done, width *= shrink) {
    if (done % 8 == 7 || work.rows * p > 8192) {
      context.checkpoint();
    }
    SoftCover cover{work.limit, width * work.limit};
    std::fill_n(pull, lane_rows(p + 1), Vec{});
    soft_pass<Kind, Weighted>(table, work.rows, coef, cover, pull);
    const Vec mass = kMinimax ? cover.edge : splat(plan.covered);
    // The root mean square change in the covered residuals, for the solved step.
    const Vec length = square_root(solve() / plan.covered);
    const Vec factor =
        smaller(kGain * cover.limit * plan.covered / mass, kLongest * cover.width / length);
    for (std::size_t j = 0; j < p; ++j) {
      velocity[j] = kMomentum * velocity[j] + (length > 0 ? factor * work.step[j] : Vec{});
      coef[j] += velocity[j];
    }
    const Vec shortfall = (plan.covered - cover.covered) / (0.75 * cover.edge + 1e-300);
    work.limit += std::min(width, 0.5) * cover.limit * clamp_to_unit(shortfall);
  }
  rough.slack = plan.slack;
  cost = work.template cover<Kind>(coef, rough, false);
}

inline void concentrate_lanes(TableView table, LaneSteps plan, double* coefs, double* costs,
                              Context& context) {
  using Steps = void (*)(const TableView&, const LaneSteps&, Vec*, Vec&, Context&);
  constexpr Steps kSteps[3][2] = {{least_squares_steps<false>, least_squares_steps<true>},
                                  {anneal<Criterion::kLta, false>, anneal<Criterion::kLta, true>},
                                  {anneal<Criterion::kLms, false>, anneal<Criterion::kLms, true>}};
  Vec& cost = *as_vectors(costs);
  constexpr Steps kConjugate[2] = {conjugate_steps<false>, conjugate_steps<true>};
  const bool conjugate = plan.criterion == Criterion::kLts && plan.metric.data != nullptr;
  const Steps* steps = conjugate ? kConjugate : kSteps[static_cast<int>(plan.criterion)];
  steps[table.weights != nullptr ? 1 : 0](table, plan, as_vectors(coefs), cost, context);
  cost = cost < kInfinity ? magnitude(cost) : splat(kInfinity);
}

}  // namespace trimreg::TRIMREG_LOOPS

#endif
