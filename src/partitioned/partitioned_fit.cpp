#include "partitioned/partitioned_fit.h"

#include <utility>

#include "fast/reseat.h"
#include "partitioned/race.h"
#include "partitioned/reweight_rounds.h"
#include "partitioned/starts.h"

namespace trimreg {

PartitionedFit fit_partitioned(const Problem& sample, const Partitions& partitions,
                               const FitOptions& options, Engine& engine) {
  constexpr std::uint64_t kThinningStream = 99;
  const TableView table = sample.table();
  const Trimming trimming = options.trimming;
  const double covered = sample_coverage(table, trimming.covered / partitions.weight, engine);
  const Rounds rounds(partitions, table, options.search.random.stream(kThinningStream), engine);
  const Rounding rounding_at = [&](const Vector& coef) {
    return rounding_near(sample, covered, coef, engine);
  };
  RemoteDescent winner =
      race(rounds, trimming.covered, find_starts(sample, options, rounds, rounding_at, engine),
           rounding_at, engine);
  const Candidate& raw = winner.best();
  const double rounding = rounding_at(raw.coef);
  const double typical = trimming.typical_residual(raw.cost);
  const double raw_scale = is_rounding(typical, rounding) ? 0 : options.scale_factor * typical;

  const Reweighting kind = options.reweighting.kind;
  Vector start = raw.coef;
  if (kind != Reweighting::kNone) {
    start = reseat_levels(table, find_factors(sample, engine), raw.coef,
                          first_cutoff(Reweighting::kIterated, raw_scale, rounding), engine);
  }
  const Reweighter reweighter{table, options.reweighting, rounding, raw_scale == 0};
  const KeptSummary last =
      reweight_in_rounds(winner.rounds().branch(0), reweighter, std::move(start),
                         first_cutoff(kind, raw_scale, rounding), engine);

  const double unit = sample.residual_unit();
  PartitionedFit result;
  TrimmedFit& fit = result.fit;
  fit.raw = sample.to_user(raw.coef);
  fit.raw_scale = raw_scale * unit;
  fit.objective = raw_scale == 0 ? 0 : trimming.rescaled(raw.cost, unit);
  fit.optimal = raw_scale == 0 || table.predictors == 0 || trimming.covered >= partitions.weight;
  fit.lower_bound = fit.optimal ? std::optional(fit.objective) : std::nullopt;
  fit.reweighted = sample.to_user(last.fit.coef);
  fit.scale = last.scale * unit;
  fit.inverse_factor = sample.factor_to_user(last.fit.inverse_factor);
  fit.truncation = reweighter.truncation();
  result.kept_weight = last.fit.weight;
  result.kept_squares = last.fit.rss * unit * unit;
  result.settled = last.settled && winner.state() != RemoteDescent::State::kGivenUp;
  return result;
}

}  // namespace trimreg
