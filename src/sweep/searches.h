#ifndef TRIMREG_SWEEP_SEARCHES_H
#define TRIMREG_SWEEP_SEARCHES_H

#include <functional>

#include "sweep/exact_rows.h"
#include "trimmed/criterion.h"

namespace trimreg {

// What the two exact searches work on. Each returns false if time ran out.
struct SweepJob {
  const ExactRows& rows;
  Trimming trimming;
  Vector first;  // coefficients near which sums are kept most accurately
  Leader leader;
  Engine& engine;

  // Runs tasks that each improve a copy of the leader and say whether they finished. The copies are
  // merged in order, so the thread count changes nothing.
  bool run_tasks(std::size_t count, double task_work,
                 const std::function<bool(std::size_t, Leader&)>& task);
};

// Theorem 1 of Mount et al.: LTS or LMS on an intercept and the predictor `slope`. Weights are
// whole numbers, and each stands for that many lines.
bool sweep_line_fits(SweepJob& job, std::size_t slope);

// Theorem 2: LTS on any predictors, with any weights.
bool sweep_restricted_planes(SweepJob& job);

// How many rows Theorem 2 holds on the boundary of the slab, and in how many ways it picks them.
std::size_t fixed_row_count(std::size_t predictors);
double fixed_row_choices(std::size_t rows, std::size_t predictors);

}  // namespace trimreg

#endif
