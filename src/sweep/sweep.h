#ifndef TRIMREG_SWEEP_SWEEP_H
#define TRIMREG_SWEEP_SWEEP_H

#include <optional>

#include "trimmed/criterion.h"
#include "trimmed/problem.h"

namespace trimreg {

struct SweepPlan {
  std::optional<std::size_t> slope;  // the predictor, if one sweep of the plane does it all
  double seconds = 0;                // an estimate, for one thread
};

// One sweep of the plane, if that covers the model.
std::optional<SweepPlan> plan_line_sweep(const Problem& problem, Trimming trimming);

// The cheapest sweep that covers the model, if there is one.
std::optional<SweepPlan> plan_sweep(const Problem& problem, Trimming trimming);

// In the table's units.
struct SweepResult {
  std::vector<Vector> fits;  // the best that cost less than the cutoff, if any do
  double lower_bound = 0;    // 0 unless finished
  bool finished = false;
};

// Visits every set of rows that a fit can cover. `first` is any good fit, and `cutoff` is positive.
SweepResult sweep(const Problem& problem, Trimming trimming, const SweepPlan& plan,
                  const Vector& first, double cutoff, Engine& engine);

// The table's predictor that is constant, if there is one and rows have no precision weights.
std::optional<std::size_t> find_intercept(const Problem& problem);

}  // namespace trimreg

#endif
