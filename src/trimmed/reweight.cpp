#include "trimmed/reweight.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/selection.h"

namespace trimreg {
namespace {

constexpr double kFirstCutoff = 2;
constexpr double kIteratedCutoff = 3;
constexpr double kClassicCutoff = 2.241402727604947;  // qnorm(0.9875)
// In units of the rounding level. Text files often hold 15 digits, which this allows for.
constexpr double kRoundingScale = 4;
constexpr double kRoundingCutoff = 32;

double normal_probability(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

double truncated_variance(double cutoff) {
  constexpr double kRootTwoPi = 2.5066282746310002;
  const double density = std::exp(-cutoff * cutoff / 2) / kRootTwoPi;
  return 1 - 2 * cutoff * density / (2 * normal_probability(cutoff) - 1);
}

// A row is kept if its residual is within `statistical` times its standard error, in units of the
// scale, or within `rounding` times the growth of rounding error at its distance.
struct KeepRule {
  double statistical = 0;
  double rounding = 0;
};

RowMask rows_to_keep(TableView table, const SubsetFit& fit, const RowMask& kept, KeepRule rule,
                     Engine& engine) {
  constexpr double kFullLeverage = 1 - 1e-9;  // such a row is fitted exactly, and cannot be judged
  const double variance = rule.statistical * rule.statistical;
  const double noise = rule.rounding * rule.rounding;
  const double base = variance + noise;
  const double spread = noise * fit.weight;
  const double growth[2] = {spread + variance, spread - variance};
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
      const double limit = std::min(base + growth[was[i]] * leverages[i], kAnyFinite);
      now[i] = static_cast<std::uint8_t>(static_cast<int>(residuals[i] * residuals[i] <= limit) |
                                         static_cast<int>(leverages[i] > most[was[i]]));
    }
  });
  return next;
}

double scale_of(const SubsetFit& fit, double truncation, double rounding) {
  const double freedom = fit.weight - static_cast<double>(fit.coef.size());
  return freedom <= 0 || is_rounding(std::sqrt(fit.rss / freedom), rounding)
             ? 0
             : std::sqrt(fit.rss / freedom / truncation);
}

}  // namespace

double rounding_near(const Problem& problem, double covered, const Vector& coef, Engine& engine) {
  constexpr std::size_t kSampleRows = 256;
  const TableView table = problem.table();
  const RowList sample = sample_by_weight(table.weights, table.rows, kSampleRows, Random(0));
  const Buffer residuals = residuals_of(Table(table, sample).view(), coef, engine);
  const auto rank = static_cast<std::size_t>(
      std::max(1.0, covered * static_cast<double>(sample.size()) / total_weight(table)));
  const double limit = nth_value({residuals.data(), sample.size(), true}, rank, engine);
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
  return raw_scale > 0 ? cutoff * raw_scale : kRoundingCutoff * rounding;
}

Reweighted reweight(TableView table, const Vector& start, double raw_scale, double rounding,
                    const ReweightOptions& options, Engine& engine) {
  // Two sets of rows can, rarely, each lead to the other. After this many rounds none is dropped.
  constexpr int kRoundsThatDrop = 40;
  const auto p = static_cast<double>(table.predictors);
  const double fewest = Trimming{{}, p + 1}.enough();
  const bool iterate = options.kind == Reweighting::kIterated || raw_scale == 0;
  Reweighted result{start, {}, {}, raw_scale};
  {
    const Buffer residuals = residuals_of(table, start, engine);
    const Values sizes{residuals.data(), table.rows, true};
    double cutoff = first_cutoff(options.kind, raw_scale, rounding);
    if (tally(sizes, table.weights, cutoff, engine).weight < fewest) {
      cutoff = weighted_value(sizes, table.weights, fewest, engine);
    }
    result.kept = rows_within(residuals.data(), table.rows, cutoff);
  }
  if (options.kind == Reweighting::kNone && !iterate) {
    return result;
  }

  const double truncation = truncated_variance(iterate ? kIteratedCutoff : kClassicCutoff);
  SubsetFit fit = fit_subset(table, result.kept, start, engine);
  for (int round = 0; iterate; ++round) {
    const double scale = raw_scale == 0 ? 0 : scale_of(fit, truncation, rounding);
    KeepRule rule{0, kRoundingCutoff * rounding};
    if (scale > 0) {
      const double freedom = fit.weight - p;
      rule = {scale * options.t_quantile(normal_probability(kIteratedCutoff), freedom), 0};
    }
    RowMask next = rows_to_keep(table, fit, result.kept, rule, engine);
    if (round >= kRoundsThatDrop) {
      std::transform(next.begin(), next.end(), result.kept.begin(), next.begin(), std::bit_or<>());
    }
    if (next == result.kept) {
      break;
    }
    SubsetFit refit = fit_subset(table, next, fit.coef, engine);
    if (next == result.kept || refit.weight < fewest) {
      break;
    }
    result.kept = std::move(next);
    fit = std::move(refit);
  }
  if (options.kind != Reweighting::kNone) {
    result.scale = raw_scale == 0 ? 0 : scale_of(fit, truncation, rounding);
    result.truncation = truncation;
    result.coef = std::move(fit.coef);
    result.inverse_factor = std::move(fit.inverse_factor);
  }
  return result;
}

}  // namespace trimreg
