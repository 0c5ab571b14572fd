#include "partitioned/descend.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/selection.h"

namespace trimreg {
namespace {

// Widens a window to hold the threshold, unless the sample is off by this many standard errors.
SizeWindow with_sample_range(SizeWindow window, const Rounds& rounds, const Vector& coef,
                             double share, double errors) {
  const double slack = errors * rounds.share_error(share);
  const double low = share > slack ? rounds.sample_quantile(coef, share - slack) : 0;
  const double high = share + slack < 1 ? rounds.sample_quantile(coef, share + slack) : kAnyFinite;
  // A little more, as a difference may round to just short of a tied value.
  window.below = std::max(window.below, 1.001 * (window.limit - low));
  window.above = std::max(window.above, 1.001 * (std::min(high, kAnyFinite / 64) - window.limit));
  return window;
}

SizeWindow first_window(Rounds& rounds, const Vector& coef, double share, Engine& engine) {
  constexpr double kKeptThresholds = 4.5;  // 3 standard deviations, where half the rows are covered
  constexpr double kSampleError = 8;       // of a raw fit's residuals, in thresholds * sqrt(p / n)
  const TableView sample = rounds.sample();
  const double limit = rounds.sample_quantile(coef, share);
  RowMask near =
      rows_within(residuals_of(sample, coef, engine).data(), sample.rows, kKeptThresholds * limit);
  rounds.measure_from(fit_subset(sample, near, coef, engine), rounds.expansion());
  const double width = limit * std::min(0.5, kSampleError * rounds.fit_error());
  return with_sample_range({limit, width, width}, rounds, coef, share, 4);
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

Probe after_step(const Probe& from, const PricedBand& band, const Vector& step, Rounds& rounds,
                 Engine& engine) {
  const double change = rounds.typical_change(step) + std::fabs(band.threshold - from.window.limit);
  Probe probe{from.coef, rounds.next_window(threshold_at(band.rows, step, engine), change)};
  add_scaled(probe.coef, 1, step.data());
  return probe;
}

}  // namespace

RemoteDescent::RemoteDescent(Rounds rounds, double covered, Vector start, const Rounding& rounding,
                             Engine& engine)
    : rounds_(std::move(rounds)),
      trimming_{Criterion::kLts, covered},
      rounding_(rounding),
      engine_(engine),
      probe_{start, first_window(rounds_, start, covered / rounds_.weight(), engine)},
      best_{std::move(start)} {}

SliceRequest RemoteDescent::ask(double part) {
  return rounds_.ask(probe_.coef, probe_.window, {}, part);
}

// After a window that missed the threshold.
void RemoteDescent::widen() {
  probe_.window.below *= 4;
  probe_.window.above = std::min(4 * probe_.window.above, kAnyFinite / 64);
  if (++misses_ > 1) {
    probe_.window =
        with_sample_range(probe_.window, rounds_, probe_.coef, trimming_.covered / rounds_.weight(),
                          std::pow(4.0, misses_ - 1));
  }
}

// After a step that raised the cost.
void RemoteDescent::step_back() {
  constexpr int kMostSetbacks = 4;
  if (!plain_ || ++setbacks_ > kMostSetbacks) {
    state_ = State::kSettled;
  } else {
    probe_ = *std::exchange(plain_, std::nullopt);
  }
}

// A way from a fixed point to a clearly lower one nearby, as rounded data often have. A band that
// is whole never understates a cost, so the gain is certain.
std::optional<Move> RemoteDescent::jolt(const BandRows& band, double cost) {
  constexpr int kJolts = 16;
  constexpr int kMostEscapes = 2;
  constexpr double kClearGain = 1e-5;
  std::optional<Move> best;
  for (int k = 1; k <= kJolts && escapes_ < kMostEscapes; ++k) {
    const Vector start = rounds_.random_step(probe_.window.width() * k / kJolts);
    Move move = concentrate(band, start, engine_);
    if (move.cost_after < (best ? best->cost_after : cost * (1 - kClearGain))) {
      add_scaled(move.step, 1, start.data());
      best = std::move(move);
    }
  }
  escapes_ += static_cast<int>(best.has_value());
  return best;
}

void RemoteDescent::advance(Slice slice) {
  constexpr double kNegligibleGain = 1e-13;
  constexpr double kNegligibleDoubt = 1e-11;
  constexpr double kMostDoubt = 1e-3;
  constexpr double kMostRoundsToCatchUp = 20;
  rounds_.note(slice);
  const bool exact_band = !slice.thinned;
  state_ = rounds_.exhausted() ? State::kGivenUp : State::kRunning;
  const std::optional<PricedBand> band =
      price(std::move(slice), probe_.window, trimming_.covered, rounds_.grain(), engine_);
  if (!band) {
    widen();
    return;
  }
  misses_ = 0;
  const Move one = c_step(band->rows, engine_);
  const double cost = std::max(one.cost_before, 0.0);
  if (is_rounding(trimming_.typical_residual(cost + band->doubt), rounding_(probe_.coef))) {
    best_ = {probe_.coef, cost};
    state_ = State::kExact;
    return;
  }
  if (!(band->doubt <= kMostDoubt * cost)) {
    probe_ = after_step(probe_, *band, Vector(probe_.coef.size()), rounds_, engine_);
    return;
  }
  if (!(cost - band->doubt < best_.cost)) {
    step_back();
    return;
  }
  Move move = concentrate(band->rows, Vector(probe_.coef.size()), engine_);
  if (cost - move.cost_after <= kNegligibleGain * cost && band->doubt <= kNegligibleDoubt * cost) {
    std::optional<Move> escape = exact_band ? jolt(band->rows, cost) : std::nullopt;
    if (!escape) {
      best_ = {probe_.coef, cost};
      state_ = State::kSettled;
      return;
    }
    move = std::move(*escape);
  }
  best_ = {probe_.coef, cost + band->doubt};
  forecast_ = move.cost_after;
  hope_ = cost - band->doubt - kMostRoundsToCatchUp * (cost - move.cost_after);
  plain_ = after_step(probe_, *band, one.step, rounds_, engine_);
  probe_ = after_step(probe_, *band, move.step, rounds_, engine_);
}

}  // namespace trimreg
