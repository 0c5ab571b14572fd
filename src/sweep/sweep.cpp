#include "sweep/sweep.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

#include "sweep/moments.h"
#include "sweep/searches.h"

namespace trimreg {
namespace {

constexpr double kSecondsPerVertex = 5e-8;
constexpr double kSecondsPerLine = 6e-7;

bool is_constant(const double* values, std::size_t count) {
  return std::all_of(values, values + count, [values](double v) { return v == values[0]; });
}

SweepPlan plan_planes(const Problem& problem) {
  const std::size_t n = merge_repeats(problem).rows.size();
  const std::size_t p = problem.table().predictors;
  const double lines = 2 * static_cast<double>(n);
  const double size = static_cast<double>(p + 1) / 4;
  const double vertices = lines * (p > 1 ? lines / 2 : 100);  // parallel lines are only sorted
  const double one_plane = vertices * kSecondsPerVertex + lines * size * size * kSecondsPerLine;
  const double planes =
      std::ldexp(fixed_row_choices(n, p), static_cast<int>(fixed_row_count(p)) - 1);
  return {std::nullopt, 2 * lines > Moments::kMostTerms ? kInfinity : planes * one_plane};
}

}  // namespace

bool SweepJob::run_tasks(std::size_t count, double task_work,
                         const std::function<bool(std::size_t, Leader&)>& task) {
  std::vector<Leader> leaders(count, leader);
  std::atomic<bool> finished{true};
  engine.for_each(count, task_work, [&](std::size_t k) {
    if (leader.cutoff() > 0 && (engine.out_of_time() || !task(k, leaders[k]))) {
      finished = false;
    }
  });
  for (Leader& rival : leaders) {
    keep_cheaper(leader.cheapest, std::move(rival.cheapest));
    keep_cheaper(leader.safest, std::move(rival.safest));
  }
  return finished;
}

std::optional<std::size_t> find_intercept(const Problem& problem) {
  const Dataset& data = problem.data();
  if (data.weights == nullptr || is_constant(data.weights, data.rows)) {
    for (std::size_t j = 0; j < problem.table().predictors; ++j) {
      if (is_constant(data.column(user_column(problem, j)), data.rows)) {
        return j;
      }
    }
  }
  return std::nullopt;
}

std::optional<SweepPlan> plan_line_sweep(const Problem& problem, Trimming trimming) {
  const TableView table = problem.table();
  if (table.predictors != 2 || trimming.criterion == Criterion::kLta) {
    return std::nullopt;
  }
  const std::optional<std::size_t> intercept = find_intercept(problem);
  const double lines = total_weight(table);
  if (!intercept || !has_whole_weights(table, trimming.covered) || lines > Moments::kMostTerms) {
    return std::nullopt;
  }
  return SweepPlan{1 - *intercept, lines * (lines / 2 * kSecondsPerVertex + kSecondsPerLine)};
}

std::optional<SweepPlan> plan_sweep(const Problem& problem, Trimming trimming) {
  const std::optional<SweepPlan> line = plan_line_sweep(problem, trimming);
  if (trimming.criterion != Criterion::kLts) {
    return line;
  }
  const SweepPlan planes = plan_planes(problem);
  return line && line->seconds <= planes.seconds ? line : planes;
}

SweepResult sweep(const Problem& problem, Trimming trimming, const SweepPlan& plan,
                  const Vector& first, double cutoff, Engine& engine) {
  cutoff = std::min(cutoff, kAnyFinite);
  const ExactRows rows(problem, merge_repeats(problem), cutoff, engine);
  const Candidate none{{}, rows.cost_from_table(cutoff)};
  SweepJob job{rows, trimming, rows.coef_from_table(first), {none, none}, engine};
  SweepResult result;
  result.finished = plan.slope ? sweep_line_fits(job, *plan.slope) : sweep_restricted_planes(job);
  for (const Candidate& fit : {job.leader.safest, job.leader.cheapest}) {
    if (!fit.coef.empty()) {
      result.fits.push_back(rows.coef_to_table(fit.coef));
    }
  }
  result.lower_bound = result.finished ? rows.cost_to_table(job.leader.cheapest.cost) : 0;
  return result;
}

}  // namespace trimreg
