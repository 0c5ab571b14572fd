#include "fit/certify.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <utility>

#include "sweep/slabs.h"
#include "sweep/sweep.h"

namespace trimreg {
namespace {

[[noreturn]] void refuse(const std::string& algorithm, const std::string& reason) {
  throw std::invalid_argument("`algorithm = \"" + algorithm + "\"` " + reason +
                              R"( Use "branch" or "auto".)");
}

std::string rounded(double number) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), number >= 10 && number < 1e6 ? "%.0f" : "%.2g", number);
  return text.data();
}

double shared_seconds(double seconds, const Engine& engine) {
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  return seconds / std::clamp(cores, 1, engine.options().threads);
}

// Estimates are rough and machines differ, so only a wide miss counts.
bool is_hopeless(double seconds, const Engine& engine) {
  return shared_seconds(seconds, engine) > 3 * engine.options().time_limit || seconds == kInfinity;
}

void check_time(const std::string& algorithm, double seconds, const Engine& engine) {
  if (is_hopeless(seconds, engine)) {
    const double shared = shared_seconds(seconds, engine);
    refuse(algorithm, "would take " + (shared < 1e30 ? "about " + rounded(shared) : "over 1e+30") +
                          " seconds, and `time_limit` is " + rounded(engine.options().time_limit) +
                          ".");
  }
}

SlabOptions slab_options(const Problem& problem, const CertifyOptions& options) {
  return {find_intercept(problem).value_or(0), options.tolerance.residual, options.failure,
          options.random};
}

Certificate certify_by_sweep(const Problem& problem, const Goal& goal, const SweepPlan& plan,
                             const Vector& first) {
  Proof<Incumbent> proof{first_incumbent(goal, first), 0, true};
  if (const double cutoff = goal.cutoff(proof.best); cutoff > 0) {
    const SweepResult result =
        sweep(problem, goal.trimming(), plan, proof.best.coef, cutoff, goal.engine());
    for (const Vector& coef : result.fits) {
      goal.offer_and_concentrate(coef, proof.best);
    }
    proof.lower_bound = result.lower_bound;
    proof.finished = result.finished;
  }
  return conclude(goal, first, std::move(proof));
}

Certificate certify_by_slabs(const Goal& goal, const SlabOptions& options, const Vector& first) {
  Proof<Incumbent> proof{first_incumbent(goal, first)};
  const auto standing = [&]() -> Candidate {
    return {proof.best.coef, goal.cutoff(proof.best) > 0 ? proof.best.cost : 0};
  };
  const auto improve = [&](const Vector& coef) {
    goal.offer_and_concentrate(coef, proof.best);
    return standing();
  };
  const SlabResult result =
      search_slabs(goal.true_table(), goal.trimming(), options, standing(), improve, goal.engine());
  proof.lower_bound = result.probable_bound;
  proof.finished = result.finished;
  Certificate certificate = conclude(goal, first, std::move(proof));
  certificate.optimal = certificate.proved = false;
  return certificate;
}

// Branch and bound promises nothing about time. For a line it gets about as long as the sweep would
// take, so the two together keep the sweep's worst case.
Certificate certify_by_either(const Problem& problem, Trimming trimming, const Vector& first,
                              ProofOptions options, Engine& engine) {
  constexpr double kWorkPerSecond = 4e9;
  constexpr double kBriefSeconds = 5e-3;
  const std::optional<SweepPlan> plan = plan_line_sweep(problem, trimming);
  if (!plan || shared_seconds(plan->seconds, engine) > engine.options().time_limit / 3) {
    return prove(problem, trimming, first, options, engine);
  }
  // Where few rows are covered, boxes have many rival lines to rule out.
  if (plan->seconds < kBriefSeconds && 8 * trimming.covered <= total_weight(problem.table())) {
    return certify_by_sweep(problem, Goal(problem, trimming, options.tolerance, engine), *plan,
                            first);
  }
  options.most_work = plan->seconds * kWorkPerSecond;
  Certificate branched = prove(problem, trimming, first, options, engine);
  // Exact arithmetic may settle what rounding blurred, but too seldom to deserve a long sweep.
  const bool hopeless = branched.ending == Ending::kBlurred && plan->seconds > 1;
  if (branched.ending == Ending::kProved || hopeless || engine.out_of_time()) {
    return branched;
  }
  Certificate swept = certify_by_sweep(problem, Goal(problem, trimming, options.tolerance, engine),
                                       *plan, branched.best.coef);
  swept.lower_bound = std::max(swept.lower_bound, branched.lower_bound);
  return swept;
}

}  // namespace

void check_feasible(const Problem& problem, Trimming trimming, const CertifyOptions& options,
                    const Engine& engine) {
  const TableView table = problem.table();
  const bool is_sweep = options.algorithm == Algorithm::kSweep;
  // The fast search solves a model with no slopes exactly.
  if ((!is_sweep && options.algorithm != Algorithm::kSlabs) || table.predictors == 0 ||
      (table.predictors == 1 && find_intercept(problem))) {
    return;
  }
  if (is_sweep) {
    const std::optional<SweepPlan> plan = plan_sweep(problem, trimming);
    if (!plan) {
      refuse("sweep", trimming.criterion == Criterion::kLta
                          ? "covers LTS and LMS, not LTA."
                          : "covers LMS only for an intercept and one predictor, with no weights "
                            "but whole case weights, up to a million rows.");
    }
    check_time("sweep", plan->seconds, engine);
  } else if (trimming.criterion == Criterion::kLms) {
    refuse("slabs", "covers LTS and LTA, not LMS.");
  } else if (!find_intercept(problem)) {
    refuse("slabs", "needs a model with an intercept and no precision weights.");
  } else if (options.tolerance.residual < kLeastSlabEps) {
    refuse("slabs", "needs an `eps` of at least " + rounded(kLeastSlabEps) + ".");
  } else {
    check_time("slabs", slab_seconds(table, trimming, slab_options(problem, options)), engine);
  }
}

Certificate certify(const Problem& problem, Trimming trimming, const Vector& first,
                    const CertifyOptions& options, Engine& engine) {
  if (options.algorithm == Algorithm::kSweep) {
    return certify_by_sweep(problem, Goal(problem, trimming, {}, engine),
                            plan_sweep(problem, trimming).value_or(SweepPlan()), first);
  }
  if (options.algorithm == Algorithm::kSlabs) {
    // A fit's best rows have no higher a mean loss than all h, so a reduced coverage is met too.
    return certify_by_slabs(Goal(problem, trimming, {options.tolerance.residual, 0}, engine),
                            slab_options(problem, options), first);
  }
  ProofOptions proof;
  proof.branch = options.algorithm != Algorithm::kSubsets;
  proof.subsets = options.algorithm != Algorithm::kBranch;
  proof.tolerance = options.tolerance;
  return options.algorithm == Algorithm::kAuto
             ? certify_by_either(problem, trimming, first, proof, engine)
             : prove(problem, trimming, first, proof, engine);
}

}  // namespace trimreg
