#include "fit/trimmed_fit.h"

#include <algorithm>
#include <utility>

#include "fast/reseat.h"
#include "fit/cancelled.h"
#include "fit/coarse.h"
#include "fit/ties.h"

namespace trimreg {
namespace {

struct RawScale {
  double rounding = 0;
  double scale = 0;  // 0 for an exact fit
};

RawScale scale_of(const Problem& problem, const Candidate& raw, const FitOptions& options,
                  Engine& engine) {
  const double rounding = rounding_near(problem, options.trimming.covered, raw.coef, engine);
  const double typical = options.trimming.typical_residual(raw.cost);
  return {rounding, is_rounding(typical, rounding) ? 0 : options.scale_factor * typical};
}

// The raw fit, and the start for reweighting: the same with each factor level on its majority.
class RawFit {
 public:
  RawFit(const Problem& problem, const FitOptions& options, Engine& engine)
      : problem_(problem),
        options_(options),
        engine_(engine),
        factors_(find_factors(problem, engine)) {}

  void search() {
    search_every_row();
    const Trimming trimming = options_.trimming;
    if (const auto sound = without_cancelled_rows(problem_, trimming, best_, engine_)) {
      adopt(sound->view(), fast_search(sound->view(), trimming, options_.search, engine_));
      optimal_ = false;
      replace({best_.coef, trimmed_cost(problem_.table(), trimming, best_.coef, engine_)});
    }
  }

  // What a search found on this table.
  void adopt(TableView table, SearchResult found) {
    optimal_ = found.optimal;
    replace(table, std::move(found.best));
    if (!optimal_ && options_.search.steps > 0) {
      improve_by_reseating(table);
    }
  }

  [[nodiscard]] bool optimal() const { return optimal_; }
  [[nodiscard]] const Candidate& best() const { return best_; }
  [[nodiscard]] const RawScale& scale() const { return scale_; }
  [[nodiscard]] const Vector& reseated() const { return reseated_; }

  void replace(Candidate fit) { replace(problem_.table(), std::move(fit)); }

  // A tied fit can be the way to a cheaper one, which has ties of its own.
  void break_ties() {
    constexpr int kMostRounds = 4;
    double before = kInfinity;
    for (int k = 0; k < kMostRounds && best_.cost < before * (1 - 1e-10); ++k) {
      before = scale_.scale > 0 ? best_.cost : 0;
      if (auto tie = preferred_tie(problem_, options_.trimming, factors_, best_, scale_.rounding,
                                   engine_)) {
        replace(std::move(*tie));
      }
    }
  }

 private:
  void search_every_row() {
    const TableView table = problem_.table();
    const Trimming trimming = options_.trimming;
    const std::optional<Table> coarse =
        options_.search.steps > 0 ? coarse_table(problem_, trimming) : std::nullopt;
    if (coarse) {
      adopt(coarse->view(), fast_search(coarse->view(), trimming, options_.search, engine_));
      optimal_ = false;
      Refined refined = refine_fit(table, coarse->view(), trimming, best_.coef, engine_);
      replace(std::move(refined.fit));
      if (!refined.blurred || scale_.scale == 0) {
        return;
      }
    }
    adopt(table, fast_search(table, trimming, options_.search, engine_));
  }

  void replace(TableView table, Candidate fit) {
    best_ = std::move(fit);
    scale_ = scale_of(problem_, best_, options_, engine_);
    const double cutoff = first_cutoff(Reweighting::kIterated, scale_.scale, scale_.rounding);
    reseated_ = reseat_levels(table, factors_, best_.coef, cutoff, engine_);
  }

  // A level seated on its majority is also a good start for a lower cost.
  void improve_by_reseating(TableView table) {
    constexpr int kMostImprovements = 2;
    for (int k = 0; k < kMostImprovements && reseated_ != best_.coef; ++k) {
      Candidate rival = concentrate(table, options_.trimming, reseated_, engine_);
      if (!(rival.cost < best_.cost * (1 + 1e-11))) {
        return;
      }
      const bool tied = rival.cost >= best_.cost * (1 - 1e-9);
      replace(table, settle(table, options_.trimming, std::move(rival), engine_));
      if (tied) {
        return;
      }
    }
  }

  const Problem& problem_;
  const FitOptions& options_;
  Engine& engine_;
  std::vector<Factor> factors_;
  Candidate best_;
  RawScale scale_;
  Vector reseated_;
  bool optimal_ = false;
};

}  // namespace

Candidate search_raw_fit(const Problem& problem, const FitOptions& options, Engine& engine) {
  RawFit raw(problem, options, engine);
  raw.search();
  return raw.best();
}

Vector seated_raw_fit(const Problem& problem, const FitOptions& options, SearchResult search,
                      Engine& engine) {
  RawFit raw(problem, options, engine);
  raw.adopt(problem.table(), std::move(search));
  raw.break_ties();
  return raw.reseated();
}

TrimmedFit fit_trimmed(const Problem& problem, const FitOptions& options, Engine& engine) {
  const TableView table = problem.table();
  const Trimming trimming = options.trimming;
  const double unit = problem.residual_unit();
  if (options.proof) {
    check_feasible(problem, trimming, *options.proof, engine);
  }
  RawFit raw(problem, options, engine);
  raw.search();

  // Its promise is about fewer rows, on which fits of one cost can differ.
  const bool relaxed = options.proof && options.proof->tolerance.covered > 0;
  TrimmedFit fit;
  fit.optimal = raw.optimal();
  if (options.proof && !fit.optimal && raw.scale().scale > 0) {
    Certificate certificate = certify(problem, trimming, raw.best().coef, *options.proof, engine);
    if (certificate.best.cost < raw.best().cost * (1 - 1e-11) || relaxed) {
      raw.replace(std::move(certificate.best));
    }
    fit.optimal = certificate.optimal;
    fit.ending = certificate.ending;
    (certificate.proved ? fit.lower_bound : fit.probable_bound) =
        trimming.rescaled(std::min(certificate.lower_bound, raw.best().cost), unit);
  }
  if (options.search.steps > 0 && (!relaxed || raw.scale().scale == 0)) {
    raw.break_ties();
  }
  const RawScale raw_scale = raw.scale();
  if (raw_scale.scale == 0) {
    fit.optimal = true;
    fit.ending = Ending::kProved;
    fit.lower_bound = 0;
    fit.probable_bound.reset();
  } else {
    fit.objective = trimming.rescaled(raw.best().cost, unit);
    if (fit.lower_bound ? *fit.lower_bound > fit.objective : fit.optimal) {
      fit.lower_bound = fit.objective;
    }
    if (relaxed) {
      const Trimming fewer{trimming.criterion, options.proof->tolerance.covered};
      fit.relaxed_objective =
          trimming.rescaled(trimmed_cost(table, fewer, raw.best().coef, engine), unit);
    }
  }

  engine.report({"Reweighting", 0.8});
  const bool raw_is_final = options.reweighting.kind == Reweighting::kNone;
  Reweighted last = reweight(table, raw_is_final ? raw.best().coef : raw.reseated(),
                             raw_scale.scale, raw_scale.rounding, options.reweighting, engine);
  fit.raw = problem.to_user(raw.best().coef);
  fit.raw_scale = raw_scale.scale * unit;
  fit.reweighted = problem.to_user(last.coef);
  fit.kept = std::move(last.kept);
  fit.scale = last.scale * unit;
  fit.inverse_factor = problem.factor_to_user(last.inverse_factor);
  fit.truncation = last.truncation;
  return fit;
}

}  // namespace trimreg
