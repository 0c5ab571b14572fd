#include "trimmed/reweight.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/selection.h"
#include "trimmed/splits.h"

namespace trimreg {
namespace {

constexpr double kFirstCutoff = 2;
constexpr double kIteratedCutoff = 3;
constexpr double kWaryRemoteCutoff = 1;
constexpr double kMostSmallSample = 400;  // beyond this the raw fit and its scale are steady
constexpr double kClassicCutoff = 2.241402727604947;  // qnorm(0.9875)

double normal_probability(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

double truncated_variance(double cutoff) {
  constexpr double kRootTwoPi = 2.5066282746310002;
  const double density = std::exp(-cutoff * cutoff / 2) / kRootTwoPi;
  return 1 - 2 * cutoff * density / (2 * normal_probability(cutoff) - 1);
}

RowMask rows_to_keep(TableView table, const SubsetFit& fit, const RowMask& kept, KeepRule rule,
                     Engine& engine) {
  constexpr double kFullLeverage = 1 - 1e-9;  // such a row is fitted exactly, and cannot be judged
  const KeepLimits limits(rule, fit.weight, table.predictors);
  const double most[2] = {kInfinity, kFullLeverage};
  RowMask next(table.rows);
  const std::size_t work = packed_size(table.predictors) + 8 * table.predictors + 16;
  for_each_chunk(table.rows, work, engine, [&](const Chunk& chunk) {
    const Buffer residuals = residuals_of(chunk.of(table), fit.coef, engine);
    Buffer leverages(padded(chunk.rows));
    engine.kernels().leverages(chunk.of(table), fit.inverse_factor, leverages.data());
    const std::uint8_t* was = kept.data() + chunk.begin;
    std::uint8_t* now = next.data() + chunk.begin;
    for (std::size_t i = 0, rows = chunk.rows; i < rows; ++i) {
      const double limit = limits.squared(leverages[i], was[i]);
      now[i] = static_cast<std::uint8_t>(static_cast<int>(residuals[i] * residuals[i] <= limit) |
                                         static_cast<int>(leverages[i] > most[was[i]]));
    }
  });
  return next;
}

double fewest_kept(TableView table) {
  return Trimming{{}, static_cast<double>(table.predictors + 1)}.enough();
}

// Of a cluster of bad leverage points, one can pass by luck and decide a slope. That shows in its
// neighbours, the rows that were remote and no longer are: most of them still do not fit.
bool let_in_by_luck(TableView table, const KeptFit& before, const KeptFit& after, Engine& engine) {
  const KeepLimits limits({}, before.fit.weight, table.predictors);
  Buffer then(padded(table.rows));
  Buffer now(padded(table.rows));
  engine.kernels().leverages(table, before.fit.inverse_factor, then.data());
  engine.kernels().leverages(table, after.fit.inverse_factor, now.data());
  std::array<double, 2> neighbours{};  // left out, and kept
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (before.kept[i] == 0 && limits.is_remote(then[i]) && !limits.is_remote(now[i])) {
      neighbours[after.kept[i]] += table.weight(i);
    }
  }
  return neighbours[1] > 0 && neighbours[0] > neighbours[1];
}

// The best of the rivals that beat `first` by more than chance would, or null.
KeptFit* clear_winner(const Reweighter& reweighter, const KeptFit& first,
                      std::vector<KeptFit>& rivals, double most_scale, Engine& engine) {
  const double fewest = Trimming{{}, reweighter.options.covered}.enough();
  KeptFit* best = nullptr;
  double best_lead = 0;
  for (KeptFit& rival : rivals) {
    if (rival.kept == first.kept || rival.fit.weight < fewest || rival.scale == 0 ||
        rival.scale > most_scale * first.scale) {
      continue;
    }
    const double lead = lead_over(reweighter.table, {first.fit.coef, first.kept, first.scale},
                                  {rival.fit.coef, rival.kept, rival.scale}, engine);
    if (lead > best_lead) {
      best_lead = lead;
      best = &rival;
    }
  }
  return best;
}

// In a small sample with nearly half its rows wrong, the raw scale can be wide enough to let one
// outlier in, which draws in the rest; or the raw fit can lean across both groups. So the
// iteration is also run from narrower starts, and a clearly better split of the rows wins.
KeptFit best_of_rivals(const Reweighter& reweighter, KeptFit first, const Vector& start,
                       double raw_scale, Engine& engine) {
  const TableView table = reweighter.table;
  constexpr double kMostRivalScale = 1.5;
  constexpr double kMostPauseScale = 0.4;  // as a pause is no fixed point
  const Trimming majority{Criterion::kLts, reweighter.options.covered};
  const double rows = total_weight(table);
  const auto p = static_cast<double>(table.predictors);
  if (rows > kMostSmallSample || 2 * majority.covered < rows + p - 1 || table.predictors == 0) {
    return first;
  }
  std::vector<KeptFit> rivals;
  std::vector<KeptFit> pauses;
  for (const Vector& coef : rival_starts(table, majority, start, raw_scale, engine)) {
    const Buffer residuals = residuals_of(table, coef, engine);
    const double limit = weighted_value({residuals.data(), table.rows, true}, table.weights,
                                        majority.enough(), engine);
    KeptFit narrow = reweighter.fit(
        rows_within(residuals.data(), table.rows, with_ties(limit, raw_scale)), coef, engine);
    rivals.push_back(reweighter.iterate(std::move(narrow), engine, &pauses));
  }
  KeptFit* best = clear_winner(reweighter, first, rivals, kMostRivalScale, engine);
  if (best == nullptr) {
    best = clear_winner(reweighter, first, pauses, kMostPauseScale, engine);
  }
  return std::move(best != nullptr ? *best : first);
}

}  // namespace

KeepRule Reweighter::rule_for(double scale, double weight) const {
  if (scale == 0) {
    return {0, 0, zero_cutoff(rounding)};
  }
  const double freedom = weight - static_cast<double>(table.predictors);
  return {scale * options.t_quantile(normal_probability(kIteratedCutoff), freedom),
          scale * remote_cutoff, 0};
}

double Reweighter::truncation() const {
  return truncated_variance(iterates() ? kIteratedCutoff : kClassicCutoff);
}

KeptFit Reweighter::fit(RowMask kept, const Vector& near, Engine& engine,
                        RunningSums* running) const {
  SubsetFit fit = fit_subset(table, kept, near, engine, running);
  const double freedom = fit.weight - static_cast<double>(table.predictors);
  const double spread = exact || freedom <= 0 ? 0 : std::sqrt(fit.rss / freedom);
  const double scale = is_rounding(spread, rounding) ? 0 : spread / std::sqrt(truncation());
  return {std::move(kept), std::move(fit), scale};
}

KeptFit Reweighter::iterate(KeptFit last, Engine& engine, std::vector<KeptFit>* pauses) const {
  // Two sets of rows can, rarely, each lead to the other. After this many rounds none is dropped.
  constexpr int kRoundsThatDrop = 40;
  RunningSums running(table);
  for (int round = 0;; ++round) {
    RowMask next =
        rows_to_keep(table, last.fit, last.kept, rule_for(last.scale, last.fit.weight), engine);
    std::fill_n(next.begin(), pinned, 1);
    if (round >= kRoundsThatDrop) {
      std::transform(next.begin(), next.end(), last.kept.begin(), next.begin(), std::bit_or<>());
    }
    if (next == last.kept) {
      return last;
    }
    KeptFit refit = fit(std::move(next), last.fit.coef, engine, &running);
    if (refit.kept == last.kept || refit.fit.weight < fewest_kept(table)) {
      return last;
    }
    if (pauses != nullptr && refit.fit.weight <= last.fit.weight + 2) {
      pauses->push_back(std::move(last));
    }
    last = std::move(refit);
  }
}

double rounding_near(const Problem& problem, double covered, const Vector& coef, Engine& engine) {
  constexpr std::size_t kSampleRows = 256;
  const TableView table = problem.table();
  const RowList sample = sample_by_weight(table.weights, table.rows, kSampleRows, Random(0));
  Buffer residuals = residuals_of(Table(table, sample).view(), coef, engine);
  const auto rank = static_cast<std::size_t>(
      std::max(1.0, covered * static_cast<double>(sample.size()) / total_weight(table)));
  // Without surplus ties, which may be a whole cluster of huge outliers.
  const double limit = cover_smallest(residuals.data(), sample.size(), rank, engine);
  RowList nearest;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if (std::fabs(residuals[i]) <= std::min(limit, kAnyFinite)) {
      nearest.push_back(sample[i]);
    }
  }
  return nearest.empty() ? 0 : problem.rounding_level(coef, nearest, engine);
}

bool is_rounding(double typical_residual, double rounding) {
  return typical_residual <= kRoundingScale * rounding;
}

bool is_rounding(double sum_of_squares, std::size_t rows, double rounding) {
  return is_rounding(std::sqrt(sum_of_squares / static_cast<double>(rows)), rounding);
}

double first_cutoff(Reweighting kind, double raw_scale, double rounding) {
  const double cutoff = kind == Reweighting::kIterated ? kFirstCutoff : kClassicCutoff;
  return raw_scale > 0 ? cutoff * raw_scale : zero_cutoff(rounding);
}

Reweighted reweight(TableView table, const Vector& start, double raw_scale, double rounding,
                    const ReweightOptions& options, Engine& engine) {
  Reweighter reweighter{table, options, rounding, raw_scale == 0};
  const bool iterate = reweighter.iterates();
  const Buffer residuals = residuals_of(table, start, engine);
  const Values sizes{residuals.data(), table.rows, true};
  double cutoff = first_cutoff(options.kind, raw_scale, rounding);
  if (tally(sizes, table.weights, cutoff, engine).weight < fewest_kept(table)) {
    cutoff = weighted_value(sizes, table.weights, fewest_kept(table), engine);
  }
  RowMask first = rows_within(residuals.data(), table.rows, cutoff);
  if (options.kind == Reweighting::kNone && !iterate) {
    return {start, std::move(first), {}, raw_scale};
  }

  KeptFit last = reweighter.fit(std::move(first), start, engine);
  if (iterate) {
    const bool small = last.scale > 0 && total_weight(table) <= kMostSmallSample;
    const KeptFit before = small ? last : KeptFit();
    last = reweighter.iterate(std::move(last), engine);
    if (small && let_in_by_luck(table, before, last, engine)) {
      reweighter.remote_cutoff = kWaryRemoteCutoff;
      last = reweighter.iterate(before, engine);
    }
  }
  if (options.kind == Reweighting::kNone) {
    return {start, std::move(last.kept), {}, raw_scale};
  }
  if (iterate && last.scale > 0) {
    last = best_of_rivals(reweighter, std::move(last), start, raw_scale, engine);
  }
  return {std::move(last.fit.coef), std::move(last.kept), std::move(last.fit.inverse_factor),
          last.scale, reweighter.truncation()};
}

}  // namespace trimreg
