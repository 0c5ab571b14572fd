#include "partitioned/rounds.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/selection.h"

namespace trimreg {

Rounds::Rounds(const Partitions& partitions, TableView sample, Random random, Engine& engine)
    : partitions_(partitions),
      sample_(sample),
      random_(random),
      engine_(engine),
      expansion_(partitions.weight / total_weight(sample)),
      row_weight_(partitions.weight / partitions.rows) {
  request_.most_rows = 2 * partitions.band_rows;
}

void Rounds::begin(std::string stage) {
  stage_ = std::move(stage);
  density_ = 0;
}

void Rounds::measure_from(const SubsetFit& fit, double expansion) {
  const std::size_t p = sample_.predictors;
  request_.weight = fit.weight * expansion;
  request_.inverse_factor = fit.inverse_factor;
  double* entries = request_.inverse_factor.column(0);
  std::transform(entries, entries + p * p, entries,
                 [root = std::sqrt(expansion)](double entry) { return entry / root; });
}

// Zero where the sample has too few rows in the window to tell.
double Rounds::sampled_weight(const Vector& coef, SizeWindow window) {
  constexpr std::size_t kEnough = 32;
  const Buffer residuals = residuals_of(sample_, coef, engine_);
  const Values sizes{residuals.data(), sample_.rows, true};
  const Tally low = tally(sizes, sample_.weights, std::nextafter(window.low(), -1.0), engine_);
  const Tally high = tally(sizes, sample_.weights, window.high(), engine_);
  return high.count < low.count + kEnough ? 0 : expansion_ * (high.weight - low.weight);
}

Slice Rounds::cut(const Vector& coef, SizeWindow window, std::optional<KeepRule> rule) {
  const double width = std::min(window.below, window.limit) + window.above;
  const double sampled = sampled_weight(coef, window);
  const double expected = sampled > 0 ? sampled : std::min(density_ * width, partitions_.weight);
  request_.coef = coef;
  request_.window = window;
  request_.rule = rule;
  request_.rate =
      expected > partitions_.band_rows * row_weight_ ? partitions_.band_rows / expected : kInfinity;
  request_.seed = random_.below(std::size_t{1} << 31U);
  Slice slice = partitions_.exchange(stage_, request_);
  density_ = width > 0 ? total_weight(slice.band.view()) / width : 0;
  return slice;
}

double Rounds::grain() const { return request_.rate < kInfinity ? 1 / request_.rate : row_weight_; }

double Rounds::typical_change(const Vector& step) {
  Buffer changes(padded(sample_.rows));
  engine_.kernels().subtract_fit(sample_, nullptr, step.data(), step.size(), changes.data());
  // The median size of a normal variable is two thirds of its standard deviation.
  return 1.5 * weighted_value({changes.data(), sample_.rows, true}, sample_.weights,
                              total_weight(sample_) / 2, engine_);
}

// Steps shrink several times over from round to round, unless the window held the last one back.
// The window stops shrinking once its band needs no thinning.
SizeWindow Rounds::next_window(double limit, double change) const {
  constexpr double kMostShare = 1.0 / 12;
  const double last = std::min(request_.window.below, request_.window.above);
  const double band_weight =
      std::min(partitions_.band_rows * row_weight_ / 2, kMostShare * partitions_.weight);
  const double affordable = density_ > 0 ? band_weight / density_ / 2 : kInfinity;
  const double width =
      std::max(change > last ? 1.5 * change : change / 2, std::min(affordable, limit / 10));
  return {limit, width, width};
}

}  // namespace trimreg
