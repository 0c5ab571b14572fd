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
      row_weight_(partitions.weight / partitions.rows) {}

Rounds Rounds::branch(std::size_t index) const {
  Rounds other(partitions_, sample_, random_.stream(index), engine_);
  other.request_ = request_;
  return other;
}

double Rounds::share_error(double share) const {
  const auto rows = static_cast<double>(sample_.rows);
  return std::sqrt((share * (1 - share) + 1 / rows) / rows);
}

double Rounds::fit_error() const {
  return std::sqrt(static_cast<double>(sample_.predictors) / static_cast<double>(sample_.rows));
}

double Rounds::sample_quantile(const Vector& coef, double share) const {
  const Buffer residuals = residuals_of(sample_, coef, engine_);
  const Values sizes{residuals.data(), sample_.rows, true};
  const double finite = tally(sizes, sample_.weights, kAnyFinite, engine_).weight;
  const Trimming part{Criterion::kLts, std::min(share * total_weight(sample_), finite)};
  return weighted_value(sizes, sample_.weights, part.enough(), engine_);
}

double Rounds::sample_share(const Vector& coef, double size) const {
  const Buffer residuals = residuals_of(sample_, coef, engine_);
  return tally({residuals.data(), sample_.rows, true}, sample_.weights, size, engine_).weight /
         total_weight(sample_);
}

// On a flat cost, the noise of a thinned band keeps steps short. So a series that is slow to settle
// doubles its band in each round, within a bound on memory.
double Rounds::band_rows() const {
  constexpr int kUsualRounds = 6;
  constexpr int kMostDoublings = 5;
  constexpr double kMostValues = 4e6;
  const double grown =
      std::ldexp(partitions_.band_rows, std::clamp(count_ - kUsualRounds, 0, kMostDoublings));
  return std::max(partitions_.band_rows,
                  std::min(grown, kMostValues / static_cast<double>(sample_.predictors + 2)));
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

SliceRequest Rounds::ask(const Vector& coef, SizeWindow window, std::optional<KeepRule> rule,
                         double part) {
  ++count_;
  const double rows = part * band_rows();
  const double sampled = sampled_weight(coef, window);
  const double expected =
      sampled > 0 ? sampled : std::min(density_ * window.width(), partitions_.weight);
  request_.coef = coef;
  request_.window = window;
  request_.rule = rule;
  request_.rate = expected > rows * row_weight_ ? rows / expected : kInfinity;
  request_.most_rows = 2 * rows;
  request_.seed = random_.below(std::size_t{1} << 31U);
  return request_;
}

void Rounds::note(const Slice& slice) {
  const double width = request_.window.width();
  density_ = width > 0 ? total_weight(slice.band.view()) / width : 0;
}

double Rounds::grain() const { return request_.rate < kInfinity ? 1 / request_.rate : row_weight_; }

double Rounds::typical_change(const Vector& step) {
  Buffer changes(padded(sample_.rows));
  engine_.kernels().subtract_fit(sample_, nullptr, step.data(), step.size(), changes.data());
  // The median size of a normal variable is two thirds of its standard deviation.
  return 1.5 * weighted_value({changes.data(), sample_.rows, true}, sample_.weights,
                              total_weight(sample_) / 2, engine_);
}

Vector Rounds::random_step(double change) {
  Vector draw(sample_.predictors);
  const double size = change * std::sqrt(3 * request_.weight / static_cast<double>(draw.size()));
  std::generate(draw.begin(), draw.end(), [&] { return size * (2 * random_.uniform() - 1); });
  return multiply(request_.inverse_factor, draw.data());
}

// Steps shrink several times over from round to round, unless the window held the last one back.
// The window stops shrinking once its band needs no thinning.
SizeWindow Rounds::next_window(double limit, double change) const {
  constexpr double kMostShare = 1.0 / 12;
  const double last = std::min(request_.window.below, request_.window.above);
  const double band_weight =
      std::min(band_rows() * row_weight_ / 2, kMostShare * partitions_.weight);
  const double affordable = density_ > 0 ? band_weight / density_ / 2 : kInfinity;
  const double width =
      std::max(change > last ? 1.5 * change : change / 2, std::min(affordable, limit / 10));
  return {limit, width, width};
}

}  // namespace trimreg
