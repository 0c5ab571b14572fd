#include "partitioned/partitioned_fit.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "fast/reseat.h"
#include "kernels/selection.h"
#include "partitioned/descend.h"
#include "partitioned/reweight_rounds.h"
#include "trimmed/cover.h"

namespace trimreg {
namespace {

// What to cover in the sample, for this share of all the rows.
double sample_coverage(TableView sample, double share, Engine& engine) {
  const Values response{sample.column(sample.predictors), sample.rows, true};
  const double finite = tally(response, sample.weights, kAnyFinite, engine).weight;
  if (finite <= static_cast<double>(sample.predictors)) {
    throw std::domain_error("Nearly every row holds a value too extreme to fit.");
  }
  const double wanted = std::ceil(share * total_weight(sample));
  return std::min(finite, std::max(wanted, static_cast<double>(sample.predictors + 1)));
}

// The fit to the majority of the rows that are well off `coef`, if they are enough for one.
std::optional<Vector> fit_to_the_rest(TableView table, Trimming trimming, const Vector& coef,
                                      const SearchOptions& options, Engine& engine) {
  Buffer residuals = residuals_of(table, coef, engine);
  const Cover cover = cover_nearest(table, trimming, residuals.data(), engine);
  RowList rows;
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (std::fabs(residuals[i]) > 2 * cover.limit &&
        std::isfinite(table.column(table.predictors)[i])) {
      rows.push_back(i);
    }
  }
  if (4 * rows.size() < table.rows) {
    return std::nullopt;
  }
  const Table rest(table, rows);
  trimming.covered = sample_coverage(rest.view(), 0.5, engine);
  return fast_search(rest.view(), trimming, options, engine).best.coef;
}

// With nearly as many outliers as may be trimmed, chance can give them the upper hand in the
// sample. So the best fit to fewer rows, and a fit to the other rows, get descents too if
// the sample cannot rule them out.
std::vector<Vector> sample_fits(const Problem& sample, FitOptions options, Rounds& rounds,
                                const Rounding& rounding_at, Engine& engine) {
  const TableView table = sample.table();
  const double share = options.trimming.covered / rounds.weight();
  const double slack = std::min(4 * share_error(rounds, share), share / 2);
  const auto covering = [&](double part) {
    return Trimming{Criterion::kLts, sample_coverage(table, part, engine)};
  };
  options.trimming = covering(share);
  const Vector first = search_raw_fit(sample, options, engine).coef;
  const Trimming fewer = covering(share - slack);
  const double most_cost = trimmed_cost(table, covering(share + slack), first, engine);

  std::vector<Vector> fits{first};
  for (const auto& start :
       {std::optional(fast_search(table, covering(0.8 * share), options.search, engine).best.coef),
        fit_to_the_rest(table, options.trimming, first, options.search, engine)}) {
    if (!start) {
      continue;
    }
    Candidate rival = concentrate(table, fewer, *start, engine);
    const auto is_alike = [&](Vector other) {
      const double spread = std::min(sample_quantile(rounds, rival.coef, share / 2, engine),
                                     sample_quantile(rounds, other, share / 2, engine));
      const double rounding = std::min(rounding_at(rival.coef), rounding_at(other));
      add_scaled(other, -1, rival.coef.data());
      return rounds.typical_change(other) <= 4 * spread + first_cutoff({}, 0, rounding);
    };
    if (rival.cost <= most_cost && std::none_of(fits.begin(), fits.end(), is_alike)) {
      fits.push_back(std::move(rival.coef));
    }
  }
  return fits;
}

}  // namespace

PartitionedFit fit_partitioned(const Problem& sample, const Partitions& partitions,
                               const FitOptions& options, Engine& engine) {
  constexpr std::uint64_t kThinningStream = 99;
  const TableView table = sample.table();
  const Trimming trimming = options.trimming;
  const double covered = sample_coverage(table, trimming.covered / partitions.weight, engine);
  Rounds rounds(partitions, table, options.search.random.stream(kThinningStream), engine);
  const Rounding rounding_at = [&](const Vector& coef) {
    return rounding_near(sample, covered, coef, engine);
  };
  PartitionedFit result;
  Candidate raw;
  for (const Vector& start : sample_fits(sample, options, rounds, rounding_at, engine)) {
    Descended end = descend(rounds, trimming.covered, start, raw.cost, rounding_at, engine);
    if (raw.coef.empty() || end.fit.cost < raw.cost) {
      raw = std::move(end.fit);
      result.settled = end.settled;
    }
  }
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
  const KeptSummary last = reweight_in_rounds(rounds, reweighter, std::move(start),
                                              first_cutoff(kind, raw_scale, rounding), engine);

  const double unit = sample.residual_unit();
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
  result.settled &= last.settled;
  return result;
}

}  // namespace trimreg
