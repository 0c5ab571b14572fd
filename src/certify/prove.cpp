#include "certify/prove.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <utility>

#include "certify/box_search.h"
#include "certify/far_rows.h"
#include "certify/row_search.h"
#include "search/branch_and_bound.h"
#include "trimmed/span.h"

namespace trimreg {
namespace {

struct SubproblemSpace {
  using Node = trimreg::Node;
  using Incumbent = trimreg::Incumbent;

  const Goal& goal;

  [[nodiscard]] double cutoff(const Incumbent& best) const { return goal.cutoff(best); }

  static double expand(Node node, Incumbent& best, Stack& stack) {
    Subproblem* subproblem = node.subproblem.get();
    return subproblem != nullptr ? subproblem->expand(std::move(node), best, stack) : 0;
  }

  [[nodiscard]] Progress progress(const Incumbent& best, double lower_bound) const {
    std::array<char, 40> stage{};
    std::snprintf(stage.data(), stage.size(), "Proving: gap %.3g%%",
                  100 * (1 - lower_bound / best.cost));
    return {stage.data(), std::clamp(lower_bound / cutoff(best), 0.0, 1.0)};
  }
};

using Driver = BranchAndBound<SubproblemSpace>;

Stack all_row_searches(const Goal& goal, const Incumbent& best) {
  const TableView table = goal.table();
  if (table.rows > kMostOpenRows) {
    throw std::invalid_argument(
        "`algorithm = \"subsets\"` takes at most 2000 distinct rows. Use \"branch\".");
  }
  const Buffer residuals = residuals_of(table, best.coef, goal.engine());
  const auto size = [&](const OpenRow& open) {
    return std::fmin(std::fabs(residuals[open.row]), kAnyFinite);
  };
  RowSides sides;
  for (std::size_t i = 0; i < table.rows; ++i) {
    sides.open.push_back({i});
  }
  std::stable_sort(sides.open.begin(), sides.open.end(),
                   [&](const OpenRow& a, const OpenRow& b) { return size(a) > size(b); });
  Stack stack;
  push_row_search(goal, sides, 0, stack);
  return stack;
}

// Boxes win as the rows grow, and subsets as the coefficients do. In between, both are run.
ProofOptions choose_algorithms(const Goal& goal, ProofOptions options) {
  if (options.branch && options.subsets) {
    const TableView table = goal.table();
    const auto p = static_cast<double>(table.predictors);
    const bool squares = goal.criterion() == Criterion::kLts;
    const auto fits = [&](double bits) {
      return row_search_fits(goal, table.rows, goal.trimming().covered / goal.total_weight(),
                             bits - (goal.criterion() == Criterion::kLms ? p + 1 : 0));
    };
    options.subsets = table.rows <= kMostOpenRows && fits(squares ? 8 + 7 * p : 8 + 3 * p);
    options.branch = !options.subsets || !fits(squares ? 4 + 3.5 * p : 6);
  }
  return options;
}

// Runs the chosen searches in turns of growing length, sharing the best fit, until one ends.
class Race {
 public:
  // Boxes start about `centre`, which need not be as good as `first`.
  Race(const Goal& goal, const ProofOptions& options, Incumbent first, Incumbent centre)
      : space_{goal},
        options_(choose_algorithms(goal, options)),
        centre_(std::move(centre)),
        start_cost_(first.cost) {
    total_.best = std::move(first);
    total_.lower_bound = 0;
  }

  Proof<Incumbent> run() {
    const Goal& goal = space_.goal;
    Engine& engine = goal.engine();
    for (double work = 1e6;; work *= 1.5) {
      total_.finished = goal.cutoff(total_.best) <= 0;
      if (!total_.finished && options_.subsets) {
        if (!subsets_) {
          subsets_.emplace(space_, all_row_searches(goal, total_.best), total_.best, engine);
        }
        take_turn(*subsets_, work);
      }
      if (!total_.finished && options_.branch) {
        const bool moved = total_.best.cost < start_cost_ &&
                           (!frame_ || !frame_->suits(total_.best)) &&
                           goal.may_cover_required(total_.best);
        if (moved || !frame_) {
          restart_boxes(moved ? total_.best : centre_);
        }
        take_turn(*boxes_, work);
      }
      if (total_.finished || engine.out_of_time() || work >= options_.most_work) {
        total_.lower_bound = std::min(total_.lower_bound, goal.abandoned_bound());
        return total_;
      }
    }
  }

 private:
  void restart_boxes(const Incumbent& centre) {
    boxes_.reset();
    frame_.emplace(space_.goal, centre);
    Stack roots;
    push_box_search(*frame_, roots);
    boxes_.emplace(space_, std::move(roots), total_.best, space_.goal.engine());
  }

  void take_turn(Driver& driver, double work) {
    driver.offer(total_.best);
    Proof<Incumbent> proof = driver.run(work);
    total_.best = std::move(proof.best);
    total_.lower_bound = std::max(total_.lower_bound, proof.lower_bound);
    total_.finished = proof.finished;
  }

  SubproblemSpace space_;
  ProofOptions options_;
  Incumbent centre_;
  double start_cost_;
  Proof<Incumbent> total_;
  std::optional<Frame> frame_;
  std::optional<Driver> boxes_;
  std::optional<Driver> subsets_;
};

// Proves the cases of far rows one after another, each against the best fit of those before.
class Cases {
 public:
  Cases(const Goal& goal, const ProofOptions& options, Incumbent first)
      : goal_(goal), options_(options), total_{std::move(first), kInfinity, true} {}

  Proof<Incumbent> run(const Case& all, const std::vector<FarCluster>& clusters) {
    split(all, clusters);
    return total_;
  }

 private:
  void split(const Case& part, const std::vector<FarCluster>& clusters) {
    constexpr std::size_t kFewClusters = 2;
    if (clusters.empty()) {
      take(search(part, options_));
      return;
    }
    // Where no far row comes near a good fit, one search is quicker than many cases.
    if (clusters.size() > kFewClusters) {
      const auto entries = static_cast<double>(part.rows().rows * part.rows().predictors);
      ProofOptions brief = options_;
      brief.most_work =
          std::min(brief.most_work, static_cast<double>(clusters.size()) * (1e6 + 400 * entries));
      const Proof<Incumbent> proof = search(part, brief);
      if (proof.finished && proof.lower_bound >= goal_.cutoff(total_.best)) {
        take(proof);
        return;
      }
    }
    for (std::size_t count = clusters.size() + 1; count-- > 0;) {
      if (!total_.finished || goal_.engine().out_of_time()) {
        take({{}, 0, false});
        return;
      }
      const Case next = part.after(clusters, count, goal_.engine());
      split(next, count < clusters.size() ? next.clusters(goal_.trimming().covered, goal_.engine())
                                          : std::vector<FarCluster>());
    }
  }

  void take(const Proof<Incumbent>& proof) {
    total_.lower_bound = std::min(total_.lower_bound, proof.lower_bound);
    total_.finished = total_.finished && proof.finished;
  }

  // Whether the case has enough rows, of enough rank, for an optimum to rest on.
  [[nodiscard]] bool is_possible(const Goal& goal) const {
    const TableView table = goal.table();
    return goal.total_weight() >= goal.trimming().enough() &&
           (free_directions(table, {}, goal.engine()).empty() ||
            goal.has_full_rank(every_row(table.rows)));
  }

  Proof<Incumbent> search(const Case& part, const ProofOptions& options) {
    const Goal goal(goal_, part);
    if (!is_possible(goal)) {
      return {{}, kInfinity, true};
    }
    Incumbent best = total_.best;
    best.coef = part.through_pivots(best.coef);
    Incumbent centre =
        goal.judged(concentrate(goal.near_table(), goal.trimming(), best.coef, goal.engine()).coef);
    if (!goal.may_cover_required(centre)) {
      centre = goal.judged(best.coef);
    }
    centre.cost = std::clamp(centre.cost, best.cost, 1e4 * best.cost);
    goal.offer(centre.coef, best);
    Proof<Incumbent> proof = Race(goal, options, best, centre).run();
    if (proof.best.cost < total_.best.cost) {
      const double blur = goal.most_blur({{}, total_.best.cost, proof.best.rounding});
      if (const std::optional<Vector> coef = part.in_problem(proof.best.coef, blur)) {
        goal_.offer(*coef, total_.best);
      }
    }
    return proof;
  }

  const Goal& goal_;
  ProofOptions options_;
  Proof<Incumbent> total_;
};

}  // namespace

Incumbent first_incumbent(const Goal& goal, const Vector& first) {
  Incumbent start;
  if (!goal.offer(first, start)) {
    goal.offer(Vector(first.size()), start);
  }
  return start;
}

Certificate conclude(const Goal& goal, const Vector& first, Proof<Incumbent> proof) {
  const Trimming trimming = goal.trimming();
  Engine& engine = goal.engine();
  Incumbent& best = proof.best;
  if (best.coef != first) {
    goal.offer(settle(goal.near_table(), trimming, {best.coef}, engine).coef, best);
  }

  Certificate certificate;
  certificate.best = {best.coef, trimmed_cost(goal.true_table(), trimming, best.coef, engine)};
  certificate.lower_bound = std::clamp(proof.lower_bound, 0.0, certificate.best.cost);
  if (proof.finished &&
      !goal.meets(proof.lower_bound * (1 + goal.tolerance().residual), best.cost, best.rounding)) {
    best.rounding = goal.rounding_with_far_rows(best);
  }
  certificate.optimal = goal.meets(certificate.lower_bound, certificate.best.cost, best.rounding);
  if (!goal.meets(proof.lower_bound * (1 + goal.tolerance().residual), best.cost, best.rounding)) {
    certificate.ending = proof.finished ? Ending::kBlurred : Ending::kStopped;
  }
  return certificate;
}

Certificate prove(const Problem& problem, Trimming trimming, const Vector& first,
                  const ProofOptions& options, Engine& engine) {
  engine.report({"Proving", 0});
  const Goal goal(problem, trimming, options.tolerance, engine);
  const Incumbent start = first_incumbent(goal, first);
  if (may_have_far_rows(problem, engine)) {
    const Case all(problem, engine);
    if (const auto clusters = all.clusters(trimming.covered, engine); !clusters.empty()) {
      return conclude(goal, first, Cases(goal, options, start).run(all, clusters));
    }
  }
  return conclude(goal, first, Race(goal, options, start, start).run());
}

}  // namespace trimreg
