#include "fit/trimmed_fit.h"

#include <utility>

#include "fast/reseat.h"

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

}  // namespace

TrimmedFit fit_trimmed(const Problem& problem, const FitOptions& options, Engine& engine) {
  constexpr int kMostImprovements = 2;
  const TableView table = problem.table();
  const Reweighting kind = options.reweighting.kind;
  SearchResult search = fast_search(table, options.trimming, options.search, engine);
  Candidate& raw = search.best;
  RawScale raw_scale = scale_of(problem, raw, options, engine);

  engine.report({"Reweighting", 0.8});
  const std::vector<Factor> factors = find_factors(problem, engine);
  Vector start;
  for (int improvements = 0;; ++improvements) {
    const double cutoff = first_cutoff(Reweighting::kIterated, raw_scale.scale, raw_scale.rounding);
    start = reseat_levels(table, factors, raw.coef, cutoff, engine);
    if (start == raw.coef || search.optimal || options.search.steps == 0 ||
        improvements == kMostImprovements) {
      break;
    }
    // A level seated on its majority is also a good start for a lower cost.
    Candidate rival = concentrate(table, options.trimming, start, engine);
    if (!(rival.cost < raw.cost * (1 - 1e-9))) {
      break;
    }
    raw = settle(table, options.trimming, std::move(rival), engine);
    raw_scale = scale_of(problem, raw, options, engine);
  }
  Reweighted last = reweight(table, kind == Reweighting::kNone ? raw.coef : start, raw_scale.scale,
                             raw_scale.rounding, options.reweighting, engine);

  const double unit = problem.residual_unit();
  TrimmedFit fit;
  fit.raw = problem.to_user(raw.coef);
  fit.objective = raw_scale.scale == 0 ? 0 : options.trimming.rescaled(raw.cost, unit);
  fit.optimal = search.optimal || raw_scale.scale == 0;
  fit.lower_bound = fit.optimal ? std::optional(fit.objective) : std::nullopt;
  fit.raw_scale = raw_scale.scale * unit;
  fit.starts_used = search.starts_used;
  fit.reweighted = problem.to_user(last.coef);
  fit.kept = std::move(last.kept);
  fit.scale = last.scale * unit;
  fit.inverse_factor = problem.factor_to_user(last.inverse_factor);
  fit.truncation = last.truncation;
  return fit;
}

}  // namespace trimreg
