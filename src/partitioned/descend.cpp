#include "partitioned/descend.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/selection.h"

namespace trimreg {
namespace {

// Widens a window to hold the threshold, unless the sample is off by this many standard errors.
SizeWindow with_sample_range(SizeWindow window, const Rounds& rounds, const Vector& coef,
                             double share, double errors, Engine& engine) {
  const double slack = errors * share_error(rounds, share);
  const double low = share > slack ? sample_quantile(rounds, coef, share - slack, engine) : 0;
  const double high =
      share + slack < 1 ? sample_quantile(rounds, coef, share + slack, engine) : kAnyFinite;
  // A little more, as a difference may round to just short of a tied value.
  window.below = std::max(window.below, 1.001 * (window.limit - low));
  window.above = std::max(window.above, 1.001 * (std::min(high, kAnyFinite / 64) - window.limit));
  return window;
}

SizeWindow first_window(Rounds& rounds, const Vector& coef, double share, Engine& engine) {
  constexpr double kKeptThresholds = 4.5;  // 3 standard deviations, where half the rows are covered
  constexpr double kSampleError = 8;       // of a raw fit's residuals, in thresholds * sqrt(p / n)
  const TableView sample = rounds.sample();
  const double limit = sample_quantile(rounds, coef, share, engine);
  RowMask near =
      rows_within(residuals_of(sample, coef, engine).data(), sample.rows, kKeptThresholds * limit);
  rounds.measure_from(fit_subset(sample, near, coef, engine), rounds.expansion());
  const double ratio = static_cast<double>(sample.predictors) / static_cast<double>(sample.rows);
  const double width = limit * std::min(0.5, kSampleError * std::sqrt(ratio));
  return with_sample_range({limit, width, width}, rounds, coef, share, 4, engine);
}

double threshold_at(const BandRows& band, const Vector& step, Engine& engine) {
  const TableView rows = band.table.view();
  const Buffer residuals = residuals_of(rows, step, engine);
  return weighted_value({residuals.data(), rows.rows, true}, rows.weights, band.trimming.enough(),
                        engine);
}

// A round's answer as a problem of its own.
struct PricedBand {
  BandRows rows;
  double threshold = 0;
  double doubt = 0;  // how far thinning may have put its cost out
};

// Weights are exact at the limit, so only the rows between it and the threshold are in doubt.
double thinning_doubt(const BandRows& band, double limit, double grain, Engine& engine) {
  constexpr double kStandardErrors = 4;
  const TableView rows = band.table.view();
  const Values sizes{rows.column(rows.predictors), rows.rows, true};
  const double wanted = band.trimming.covered;
  const double exact =
      std::clamp(wanted, tally(sizes, rows.weights, std::nextafter(limit, -1.0), engine).weight,
                 tally(sizes, rows.weights, limit, engine).weight * (1 + 1e-12));
  const double between = std::fabs(wanted - exact);
  const double noise = kStandardErrors * std::sqrt((between + grain) * grain);
  const double furthest = std::clamp(wanted + (wanted > exact ? noise : -noise), 1e-9 * wanted,
                                     total_weight(rows) * (1 - 1e-12));
  const double size = weighted_value(sizes, rows.weights, furthest, engine);
  return between * std::fabs(size - limit) * (size + limit);
}

// Nothing, if the threshold was not in the window.
std::optional<PricedBand> price(Slice slice, SizeWindow window, double covered, double grain,
                                Engine& engine) {
  const double enough = Trimming{Criterion::kLts, covered}.enough();
  const std::size_t p = slice.band.view().predictors;
  const double weight = total_weight(slice.band.view());
  if (slice.inner_weight >= enough || slice.inner_weight + weight < enough) {
    return std::nullopt;
  }
  const Trimming rest{Criterion::kLts, std::min(covered - slice.inner_weight, weight)};
  PricedBand band{{std::move(slice.band), rest, std::move(slice.inner)}};
  band.threshold = threshold_at(band.rows, Vector(p), engine);
  if (band.threshold < window.low() || band.threshold > window.high()) {
    return std::nullopt;
  }
  band.doubt = slice.thinned ? thinning_doubt(band.rows, window.limit, grain, engine) : 0;
  return band;
}

// A place for the next round.
struct Probe {
  Vector coef;
  SizeWindow window;
};

Probe after_step(const Probe& from, const PricedBand& band, const Vector& step, Rounds& rounds,
                 Engine& engine) {
  const double change = rounds.typical_change(step) + std::fabs(band.threshold - from.window.limit);
  Probe probe{from.coef, rounds.next_window(threshold_at(band.rows, step, engine), change)};
  add_scaled(probe.coef, 1, step.data());
  return probe;
}

}  // namespace

double share_error(const Rounds& rounds, double share) {
  const auto rows = static_cast<double>(rounds.sample().rows);
  return std::sqrt((share * (1 - share) + 1 / rows) / rows);
}

double sample_quantile(const Rounds& rounds, const Vector& coef, double share, Engine& engine) {
  const TableView sample = rounds.sample();
  const Buffer residuals = residuals_of(sample, coef, engine);
  const Values sizes{residuals.data(), sample.rows, true};
  const double finite = tally(sizes, sample.weights, kAnyFinite, engine).weight;
  const Trimming part{Criterion::kLts, std::min(share * total_weight(sample), finite)};
  return weighted_value(sizes, sample.weights, part.enough(), engine);
}

Descended descend(Rounds& rounds, double covered, Vector coef, double to_beat,
                  const Rounding& rounding, Engine& engine) {
  constexpr double kNegligibleGain = 1e-13;
  constexpr double kNegligibleDoubt = 1e-11;
  constexpr double kMostDoubt = 1e-3;
  constexpr double kMostRoundsToCatchUp = 100;
  constexpr int kMostSetbacks = 4;
  const Trimming all{Criterion::kLts, covered};
  const double share = covered / rounds.weight();
  rounds.begin("concentrating");
  Probe probe{coef, first_window(rounds, coef, share, engine)};
  Candidate best{std::move(coef), kInfinity};
  std::optional<Probe> plain;  // one C-step from the best fit, which cannot lose
  int misses = 0;
  int setbacks = 0;
  for (int round = 0; round < Rounds::kMost; ++round) {
    Slice slice = rounds.cut(probe.coef, probe.window);
    const std::optional<PricedBand> band =
        price(std::move(slice), probe.window, covered, rounds.grain(), engine);
    if (!band) {
      probe.window.below *= 4;
      probe.window.above = std::min(4 * probe.window.above, kAnyFinite / 64);
      if (++misses > 1) {
        const double errors = std::pow(4.0, misses - 1);
        probe.window = with_sample_range(probe.window, rounds, probe.coef, share, errors, engine);
      }
      continue;
    }
    misses = 0;
    const Move one = c_step(band->rows, engine);
    const double cost = std::max(one.cost_before, 0.0);
    if (is_rounding(all.typical_residual(cost + band->doubt), rounding(probe.coef))) {
      return {{std::move(probe.coef), cost}};
    }
    if (!(band->doubt <= kMostDoubt * cost)) {
      probe = after_step(probe, *band, Vector(probe.coef.size()), rounds, engine);
      continue;
    }
    if (!(cost - band->doubt < best.cost)) {
      if (!plain || ++setbacks > kMostSetbacks) {
        return {std::move(best)};
      }
      probe = *std::exchange(plain, std::nullopt);
      continue;
    }
    best = {probe.coef, cost + band->doubt};
    const Move move = concentrate(band->rows, engine);
    if (cost - move.cost_after <= kNegligibleGain * cost &&
        band->doubt <= kNegligibleDoubt * cost) {
      return {{std::move(probe.coef), cost}};
    }
    if (cost - band->doubt - kMostRoundsToCatchUp * (cost - move.cost_after) > to_beat) {
      return {std::move(best)};
    }
    plain = after_step(probe, *band, one.step, rounds, engine);
    probe = after_step(probe, *band, move.step, rounds, engine);
  }
  return {std::move(best), false};
}

}  // namespace trimreg
