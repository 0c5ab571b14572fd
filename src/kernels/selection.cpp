#include "kernels/selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

namespace trimreg {
namespace {

std::size_t count_at_most(const Values& values, double limit, Engine& engine) {
  constexpr std::size_t kPiece = 65536;
  if (values.size <= kPiece) {
    return engine.kernels().count_at_most(values, limit);
  }
  std::atomic<std::size_t> total{0};
  engine.for_each((values.size + kPiece - 1) / kPiece, 8 * kPiece, [&](std::size_t piece) {
    const std::size_t begin = piece * kPiece;
    total += engine.kernels().count_at_most(
        {values.data + begin, std::min(kPiece, values.size - begin), values.absolute}, limit);
  });
  return total;
}

// A data value strictly inside the bracket, about `share` of the way through those sampled.
std::optional<double> sampled_guess(const Values& values, const Bracket& bracket, double share) {
  const std::size_t draws = std::clamp<std::size_t>(values.size / 32, 9, 255);
  Random random(bracket.inside());
  Vector sample;
  sample.reserve(draws);
  for (std::size_t k = 0; k < draws; ++k) {
    const double value = values[random.below(values.size)];
    if (value > bracket.low && value < bracket.high) {
      sample.push_back(value);
    }
  }
  if (sample.empty()) {
    return std::nullopt;
  }
  const auto at = sample.begin() + std::lround(share * static_cast<double>(sample.size() - 1));
  std::nth_element(sample.begin(), at, sample.end());
  return *at;
}

// The value `share` of the way through the bracket, if values were evenly spread.
std::optional<double> interpolated_guess(const Values& values, const Bracket& bracket,
                                         double share) {
  const double low = values.absolute ? std::max(bracket.low, 0.0) : bracket.low;
  double guess = low + (bracket.high - low) * share;
  if (values.absolute && std::isinf(bracket.high)) {
    guess = low * (1 + share * static_cast<double>(bracket.inside()) /
                           static_cast<double>(bracket.low_count));
  }
  return guess > bracket.low && guess < bracket.high ? std::optional(guess) : std::nullopt;
}

}  // namespace

Bracket bracket_rank(Values values, std::size_t rank, std::size_t wanted, Engine& engine,
                     double hint) {
  constexpr int kMostStalls = 4;
  Bracket bracket;
  bracket.high_count = values.size;
  std::optional<double> guess = hint > 0 ? std::optional(hint) : std::nullopt;
  bool stalled = false;
  for (int stalls = 0; bracket.inside() > wanted && stalls < kMostStalls;) {
    const std::size_t before = bracket.inside();
    if (!guess) {
      // Aim past the rank, towards the far end, so that the bracket closes from both sides.
      const auto below = static_cast<double>(rank - bracket.low_count);
      const auto above = static_cast<double>(bracket.high_count - rank);
      const double margin = static_cast<double>(wanted) / 4 + std::min(below, above) / 16;
      const double share =
          std::clamp((below + (below < above ? margin : -margin)) / (below + above), 0.0, 1.0);
      guess = stalled ? std::nullopt : interpolated_guess(values, bracket, share);
      guess = guess ? guess : sampled_guess(values, bracket, share);
      guess = guess ? guess : interpolated_guess(values, bracket, 0.5);
    }
    if (!guess) {
      break;
    }
    const std::size_t count = count_at_most(values, *guess, engine);
    (count < rank ? bracket.low : bracket.high) = *guess;
    (count < rank ? bracket.low_count : bracket.high_count) = count;
    guess.reset();
    stalled = bracket.inside() > before - before / 16;
    stalls += static_cast<int>(stalled);
  }
  return bracket;
}

double nth_value(Values values, std::size_t rank, Engine& engine, double hint) {
  constexpr std::size_t kFew = 12;
  const Bracket bracket =
      bracket_rank(values, rank, std::max(kFew, values.size / 128), engine, hint);
  std::vector<std::size_t> positions(bracket.inside());
  Vector inside(engine.kernels().find_between(values, bracket.low, bracket.high, positions.data()));
  for (std::size_t k = 0; k < inside.size(); ++k) {
    inside[k] = values[positions[k]];
  }
  rank -= bracket.low_count;
  if (rank > inside.size()) {
    return kInfinity;
  }
  if (inside.size() > 4 * kFew && inside.size() <= values.size / 2) {
    return nth_value({inside.data(), inside.size(), false}, rank, engine);
  }
  const auto at = inside.begin() + static_cast<std::ptrdiff_t>(rank - 1);
  std::nth_element(inside.begin(), at, inside.end());
  return *at;
}

double cover_smallest(double* residuals, std::size_t size, std::size_t covered, Engine& engine,
                      double hint) {
  const Values values{residuals, size, true};
  const double limit = nth_value(values, covered, engine, hint);
  if (std::isinf(limit)) {
    return limit;
  }
  std::size_t surplus = count_at_most(values, limit, engine) - covered;
  for (std::size_t i = size; surplus > 0;) {
    if (std::fabs(residuals[--i]) == limit) {
      residuals[i] = kInfinity;
      --surplus;
    }
  }
  return limit;
}

}  // namespace trimreg
