#include "kernels/selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

namespace trimreg {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();
constexpr std::size_t kFew = 12;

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
// `tied` tells whether it was drawn again and again.
std::optional<double> sampled_guess(const Values& values, const Bracket& bracket, double share,
                                    bool& tied) {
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
  tied = std::count(sample.begin(), sample.end(), *at) > 4;
  return *at;
}

// The value `share` of the way through the bracket, if values were evenly spread.
std::optional<double> interpolated_guess(const Values& values, const Bracket& bracket,
                                         double share) {
  const double low = values.absolute ? std::max(bracket.low, 0.0) : bracket.low;
  double guess = low + (bracket.high - low) * share;
  if (values.absolute && std::isinf(bracket.high)) {
    guess = low * (1 + share * (bracket.high_weight - bracket.low_weight) / bracket.low_weight);
  }
  return guess > bracket.low && guess < bracket.high ? std::optional(guess) : std::nullopt;
}

struct WeightedValue {
  double value;
  double weight;
};

// Quickselect. Rounding in the sums can leave the target just out of reach: the last value then.
double select_by_weight(std::vector<WeightedValue>& items, double target) {
  const auto by_value = [](const WeightedValue& a, const WeightedValue& b) {
    return a.value < b.value;
  };
  auto begin = items.begin();
  auto end = items.end();
  while (end - begin > 16) {
    const auto middle = begin + (end - begin) / 2;
    std::nth_element(begin, middle, end, by_value);
    const double below =
        std::accumulate(begin, middle, 0.0,
                        [](double sum, const WeightedValue& item) { return sum + item.weight; });
    (below < target ? begin : end) = middle;
    target -= below < target ? below : 0;
  }
  std::sort(begin, end, by_value);
  for (; begin + 1 < end && begin->weight < target; ++begin) {
    target -= begin->weight;
  }
  return begin->value;
}

}  // namespace

Bracket bracket_rank(Values values, std::size_t rank, std::size_t wanted, Engine& engine,
                     double hint) {
  return bracket_weight(values, nullptr, static_cast<double>(rank), wanted, engine, hint);
}

Bracket bracket_weight(Values values, const double* weights, double target, std::size_t wanted,
                       Engine& engine, double hint) {
  constexpr int kMostStalls = 4;
  const Tally all = weights != nullptr ? tally(values, weights, kLargest, engine)
                                       : Tally{values.size, static_cast<double>(values.size)};
  Bracket bracket;
  bracket.high_count = all.count;
  bracket.high_weight = all.weight;
  if (all.weight < target) {
    return bracket;
  }
  std::optional<double> guess = hint > 0 ? std::optional(hint) : std::nullopt;
  bool stalled = false;
  for (int stalls = 0; bracket.inside() > wanted && stalls < kMostStalls;) {
    const std::size_t before = bracket.inside();
    bool tied = false;
    if (!guess) {
      // Aim past the rank, towards the far end, so that the bracket closes from both sides.
      const double below = target - bracket.low_weight;
      const double above = bracket.high_weight - target;
      const double each = (below + above) / static_cast<double>(before);
      const double margin = each * static_cast<double>(wanted) / 4 + std::min(below, above) / 16;
      const double share =
          std::clamp((below + (below < above ? margin : -margin)) / (below + above), 0.0, 1.0);
      guess = stalled ? std::nullopt : interpolated_guess(values, bracket, share);
      guess = guess ? guess : sampled_guess(values, bracket, share, tied);
      guess = guess ? guess : interpolated_guess(values, bracket, 0.5);
    }
    if (!guess) {
      break;
    }
    const Tally within = tally(values, weights, *guess, engine);
    const bool too_few = within.weight < target;
    (too_few ? bracket.low : bracket.high) = *guess;
    (too_few ? bracket.low_count : bracket.high_count) = within.count;
    (too_few ? bracket.low_weight : bracket.high_weight) = within.weight;
    // The bracket can close on a tie, which no other guess would split.
    if (tied && !too_few) {
      guess = std::nextafter(*guess, -kInfinity);
      continue;
    }
    guess.reset();
    stalled = bracket.inside() > before - before / 16;
    stalls += static_cast<int>(stalled);
  }
  return bracket;
}

double nth_value(Values values, std::size_t rank, Engine& engine, double hint) {
  const Bracket bracket =
      bracket_rank(values, rank, std::max(kFew, values.size / 128), engine, hint);
  if (bracket.is_tie()) {
    return bracket.high;
  }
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

Tally tally(Values values, const double* weights, double limit, Engine& engine) {
  if (weights != nullptr) {
    return engine.kernels().tally(values, weights, limit);
  }
  const std::size_t count = count_at_most(values, limit, engine);
  return {count, static_cast<double>(count)};
}

double weighted_value(Values values, const double* weights, double target, Engine& engine,
                      double hint) {
  if (weights == nullptr) {
    return nth_value(values, static_cast<std::size_t>(std::ceil(target)), engine, hint);
  }
  const Bracket bracket =
      bracket_weight(values, weights, target, std::max(kFew, values.size / 128), engine, hint);
  if (bracket.high_weight < target || bracket.inside() == 0) {
    return kInfinity;
  }
  if (bracket.is_tie()) {
    return bracket.high;
  }
  std::vector<std::size_t> positions(bracket.inside());
  std::vector<WeightedValue> inside(engine.kernels().find_between(
      values, bracket.low, std::min(bracket.high, kLargest), positions.data()));
  for (std::size_t k = 0; k < inside.size(); ++k) {
    inside[k] = {values[positions[k]], weights[positions[k]]};
  }
  return inside.empty() ? -kInfinity : select_by_weight(inside, target - bracket.low_weight);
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
