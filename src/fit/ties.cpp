#include "fit/ties.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fast/pool.h"
#include "fast/repeats.h"
#include "fast/reseat.h"
#include "fast/sample.h"
#include "kernels/selection.h"
#include "trimmed/reweight.h"

namespace trimreg {
namespace {

// The largest residual that counts as zero.
double zero_limit(const Problem& problem, Trimming trimming, const Vector& coef, Engine& engine) {
  return zero_cutoff(rounding_near(problem, trimming.covered, coef, engine));
}

double weight_within(TableView table, const Vector& coef, double limit, Engine& engine) {
  return tally({residuals_of(table, coef, engine).data(), table.rows, true}, table.weights, limit,
               engine)
      .weight;
}

// The share of the first rows whose response repeats an earlier one, or stands for several.
double share_of_tied_responses(TableView table) {
  const double* y = table.column(table.predictors);
  double repeats = 0;
  double weight = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(table.rows, 128); ++i) {
    weight += table.weight(i);
    repeats +=
        std::find(y, y + i, y[i]) != y + i ? table.weight(i) : std::max(table.weight(i) - 1, 0.0);
  }
  return repeats / weight;
}

// What ranks fits of one cost. Rounding, and the order of the rows, have no say in it.
struct Standing {
  Vector coef;
  double zeros = 0;
  double misses = 0;  // the sum of the residuals' sizes, capped so that far rows count alike

  Standing(TableView table, Vector fit, Tie tie, Engine& engine) : coef(std::move(fit)) {
    const Buffer residuals = residuals_of(table, coef, engine);
    const Values sizes{residuals.data(), table.rows, true};
    zeros = tally(sizes, table.weights, tie.zero, engine).weight;
    misses = engine.kernels().sum_of_sizes(table, residuals.data(), tie.far) -
             tie.far * tally(sizes, table.weights, tie.far, engine).weight;
  }

  [[nodiscard]] bool beats(const Standing& other) const {
    const auto differ = [](double a, double b) {
      return std::fabs(a - b) > 1e-7 * (1 + std::fabs(b));
    };
    if (std::fabs(zeros - other.zeros) > 1e-12 * zeros) {
      return zeros > other.zeros;
    }
    if (differ(misses, other.misses)) {
      return misses < other.misses;
    }
    const auto [own, theirs] =
        std::mismatch(coef.begin(), coef.end(), other.coef.begin(), std::not_fn(differ));
    return own != coef.end() && *own < *theirs;
  }
};

// Rounded data can have tied optima that lie far apart. One with many zeros is soon drawn.
std::optional<Candidate> best_drawn_tie(TableView whole, Trimming trimming, const Vector& best,
                                        Tie tie, double tied_share, Engine& engine) {
  constexpr std::size_t kFits = 256;
  constexpr std::size_t kMostRows = 2000;
  constexpr std::size_t kFewRows = 50;
  constexpr std::size_t kMostPredictors = 8;  // on more rows than those
  // Least squares seldom ties, unless the data are very few or very coarse.
  const bool squares = trimming.criterion == Criterion::kLts && !tie.exact;
  const bool coarse = tied_share > 0.5;
  const std::size_t most_rows = squares ? (coarse ? kFewRows : 12) : kMostRows;
  if (squares && (coarse ? total_weight(whole) > kMostRows : whole.rows > most_rows)) {
    return std::nullopt;
  }
  const std::optional<Table> standard = standard_repeats(whole, trimming.covered, engine);
  const TableView table = standard ? standard->view() : whole;
  if (table.rows > most_rows ||
      (table.rows > kFewRows && (tie.exact || table.predictors > kMostPredictors))) {
    return std::nullopt;
  }
  Pool pool =
      Pool::elemental(table, 0, std::min(kFits, table.rows * table.rows * 2), Random(0), engine);
  if (squares && coarse) {
    Pool stepped = pool;
    stepped.step(table, {Criterion::kLts, trimming.covered, 0, 4}, engine);
    pool.add(stepped);
  }
  Standing leader(table, best, tie, engine);
  std::optional<Candidate> found;
  for (std::size_t k = 0; k < pool.size(); ++k) {
    Standing rival(table, pool.at(k).coef, tie, engine);
    if (rival.beats(leader)) {
      const double cost = trimmed_cost(table, trimming, rival.coef, engine);
      if (trimming.cautious(cost, rival.coef.data(), table.predictors) <= tie.cost) {
        leader = std::move(rival);
        found = {leader.coef, cost};
      }
    }
  }
  return found;
}

Tie tie_with(const Candidate& fit, Trimming trimming, double rounding) {
  constexpr double kFar = 8;
  const double typical = trimming.typical_residual(fit.cost);
  const double zero = zero_cutoff(rounding);
  if (is_rounding(typical, rounding)) {
    return {trimming.cost_of_typical(kRoundingScale * rounding), zero, kFar, true};
  }
  const double slack = std::min(1e-11 + 4 * rounding / typical, 1e-10);
  return {trimming.rescaled(fit.cost, 1 + slack), 1e-9 * typical + zero, kFar * typical, false};
}

}  // namespace

std::optional<Candidate> fuller_exact_fit(const Problem& problem, Trimming trimming,
                                          const std::vector<Factor>& factors, const Candidate& best,
                                          Engine& engine) {
  constexpr std::size_t kSampleRows = 1000;
  constexpr int kMostGains = 16;
  const TableView table = problem.table();
  const std::optional<Table> standard = standard_repeats(table, trimming.covered, engine);
  const Sample sample(standard ? standard->view() : table, trimming, kSampleRows, Random(0),
                      Sample::Rank::kFull, engine);
  const double own_limit = zero_limit(problem, trimming, best.coef, engine);
  // A rival must not win by having coarser rounding.
  const double widest_limit = std::max(1e3 * own_limit, 1e-11);
  Vector fullest = best.coef;
  double limit = own_limit;
  double most = weight_within(table, fullest, limit, engine);

  const auto offer = [&](const Vector& start) {
    const double own = std::min(zero_limit(problem, trimming, start, engine), widest_limit);
    Vector coef = reseat_levels(table, factors, start, own, engine);
    const double zeros = weight_within(table, coef, own, engine);
    if (!(zeros > most * (1 + 1e-12))) {
      return false;
    }
    fullest = std::move(coef);
    limit = own;
    most = zeros;
    return true;
  };
  // Asking for just one more row finds any plane that has it, and asking for many finds the best.
  const auto search_with = [&](double share_of_rest) {
    const TableView rows = sample.table();
    const double zeros = weight_within(rows, fullest, limit, engine);
    const double rest = total_weight(rows) - zeros;
    const double more = std::max(std::floor(share_of_rest * rest), std::min(rest, 1.0));
    SearchOptions options;
    options.starts = 128;
    return more > 0 && (share_of_rest == 0 || more > 1) &&
           offer(fast_search(rows, {Criterion::kLts, zeros + more}, options, engine).best.coef);
  };

  offer(best.coef);
  for (int gains = 0; gains < kMostGains; ++gains) {
    if (!search_with(0.3) && !search_with(0)) {
      break;
    }
  }
  if (fullest == best.coef) {
    return std::nullopt;
  }
  // A fit on all its zeros, as h of them may not decide it.
  RowMask zeros = rows_within(residuals_of(table, fullest, engine).data(), table.rows, limit);
  Vector coef = fit_subset(table, zeros, std::move(fullest), engine).coef;
  const double cost = trimmed_cost(table, trimming, coef, engine);
  const double rounding = rounding_near(problem, trimming.covered, coef, engine);
  if (!is_rounding(trimming.typical_residual(cost), rounding)) {
    return std::nullopt;
  }
  return Candidate{std::move(coef), cost};
}

Candidate settle_unless_tied(TableView table, Trimming trimming, Vector coef, Engine& engine) {
  const double cost = trimmed_cost(table, trimming, coef, engine);
  Candidate fit{std::move(coef), cost};
  Candidate settled = settle(table, trimming, fit, engine);
  return std::move(settled.cost < cost * (1 - 1e-10) ? settled : fit);
}

std::optional<Candidate> preferred_tie(const Problem& problem, Trimming trimming,
                                       const std::vector<Factor>& factors, const Candidate& best,
                                       double rounding, Engine& engine) {
  const TableView table = problem.table();
  if (table.predictors == 0 || !std::isfinite(best.cost)) {
    return std::nullopt;
  }
  Tie tie = tie_with(best, trimming, rounding);
  const bool smooth = trimming.criterion == Criterion::kLts && !tie.exact;
  const double tied_share = share_of_tied_responses(table);
  std::optional<Candidate> preferred =
      tie.exact ? fuller_exact_fit(problem, trimming, factors, best, engine) : std::nullopt;
  const auto now = [&]() -> const Vector& { return preferred ? preferred->coef : best.coef; };
  if (tie.exact || tied_share > 0 || table.weights != nullptr) {
    if (auto drawn = best_drawn_tie(table, trimming, now(), tie, tied_share, engine)) {
      preferred = std::move(drawn);
    }
  }

  const auto slide = [&](const Factor& factor, double most_weight) {
    std::optional<Vector> coef =
        slide_levels(problem, trimming, factor, most_weight, now(), tie, engine);
    if (!coef || weight_within(table, *coef, tie.zero, engine) <
                     weight_within(table, now(), tie.zero, engine) * (1 - 1e-12)) {
      return;
    }
    const double cost = trimmed_cost(table, trimming, *coef, engine);
    if (cost <= tie.cost) {
      preferred = tie.exact ? Candidate{std::move(*coef), cost}
                            : settle_unless_tied(table, trimming, std::move(*coef), engine);
      tie.cost = std::min(tie.cost, tie_with(*preferred, trimming, rounding).cost);
    }
  };
  if (tied_share > 0 && (!smooth || table.predictors == 1)) {
    slide({std::vector<std::uint32_t>(table.rows), 1}, kInfinity);
  }
  // The mean of a large level is hardly ever tied with one of its values.
  constexpr double kSmallLevel = 32;
  for (const Factor& factor : factors) {
    slide(factor, smooth ? kSmallLevel : kInfinity);
  }
  return preferred;
}

}  // namespace trimreg
