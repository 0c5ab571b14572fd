#include "partitioned/starts.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "fast/pool.h"
#include "fast/sample.h"
#include "fit/ties.h"
#include "kernels/selection.h"
#include "partitioned/unlike_fits.h"
#include "trimmed/cover.h"

namespace trimreg {
namespace {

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

// Local minima of the sample, the cheapest first. Each comes from a search of a few of its rows,
// whose noise picks at random among the minima that cost about the same.
std::vector<Candidate> scattered_minima(TableView table, Trimming trimming, std::size_t count,
                                        const SearchOptions& options, Engine& engine) {
  const std::size_t rows = std::max(40 * table.predictors, table.rows / 25);
  std::vector<Candidate> minima(count);
  engine.for_each(count, 10 * step_work(table.rows, table.predictors), [&](std::size_t k) {
    const SearchOptions own{std::min<std::size_t>(options.starts, 128), options.steps,
                            options.random.stream(k)};
    const Sample few(table, trimming, rows, own.random, Sample::Rank::kFull, engine);
    const Vector start = fast_search(few.table(), few.trimming(), own, engine).best.coef;
    minima[k] = concentrate(table, trimming, start, engine);
  });
  std::stable_sort(minima.begin(), minima.end(),
                   [](const Candidate& a, const Candidate& b) { return a.cost < b.cost; });
  return minima;
}

}  // namespace

double sample_coverage(TableView sample, double share, Engine& engine) {
  const Values response{sample.column(sample.predictors), sample.rows, true};
  const double finite = tally(response, sample.weights, kAnyFinite, engine).weight;
  if (finite <= static_cast<double>(sample.predictors)) {
    throw std::domain_error("Nearly every row holds a value too extreme to fit.");
  }
  const double wanted = std::ceil(share * total_weight(sample));
  return std::min(finite, std::max(wanted, static_cast<double>(sample.predictors + 1)));
}

std::vector<Vector> find_starts(const Problem& sample, FitOptions options, const Rounds& rounds,
                                const Rounding& rounding, Engine& engine) {
  constexpr std::size_t kProbes = 6;
  constexpr std::size_t kFurtherProbes = 26;
  constexpr std::size_t kMostStarts = 16;
  constexpr std::uint64_t kProbeStream = 100;
  const TableView table = sample.table();
  const double share = options.trimming.covered / rounds.weight();
  const double slack = std::min(4 * rounds.share_error(share), share / 2);
  const auto covering = [&](double part) {
    return Trimming{Criterion::kLts, sample_coverage(table, part, engine)};
  };
  options.trimming = covering(share);
  Candidate first = search_raw_fit(sample, options, engine);
  Trimming probed = options.trimming;
  // Several planes may each hold enough rows. The rivals are then those that hold nearly as many.
  if (is_rounding(probed.typical_residual(first.cost), rounding(first.coef))) {
    first = fuller_exact_fit(sample, probed, find_factors(sample, engine), first, engine)
                .value_or(first);
    const double zeros = rounds.sample_share(first.coef, zero_cutoff(rounding(first.coef)));
    probed = covering(zeros - slack);
  }

  UnlikeFits fits(rounds, share - slack, rounding, engine);
  fits.admit(first.coef);
  std::vector<Vector> starts{first.coef};
  const double most_cost = trimmed_cost(table, covering(share + slack), first.coef, engine);
  const Trimming fewer = covering(share - slack);
  const auto offer = [&](const Vector& coef) {
    const double cost = trimmed_cost(table, fewer, coef, engine);
    const bool plausible =
        cost <= most_cost || is_rounding(fewer.typical_residual(cost), rounding(first.coef));
    if (starts.size() < kMostStarts && plausible && fits.admit(coef)) {
      starts.push_back(coef);
    }
  };

  // With nearly as many outliers as may be trimmed, chance can give them the upper hand in the
  // sample. The good rows are then found by covering fewer, or among the rest.
  for (const auto& start :
       {std::optional(fast_search(table, covering(0.8 * share), options.search, engine).best.coef),
        fit_to_the_rest(table, options.trimming, first.coef, options.search, engine)}) {
    if (start) {
      offer(concentrate(table, fewer, *start, engine).coef);
    }
  }
  // Most data have one minimum, and then a few probes all find it.
  for (const std::size_t count : {kProbes, kFurtherProbes}) {
    const std::size_t before = starts.size();
    SearchOptions search = options.search;
    search.random = search.random.stream(kProbeStream + count);
    for (const Candidate& minimum : scattered_minima(table, probed, count, search, engine)) {
      offer(minimum.coef);
    }
    if (starts.size() == before) {
      break;
    }
  }
  return starts;
}

}  // namespace trimreg
