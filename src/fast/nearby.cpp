#include "fast/nearby.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "trimmed/band.h"
#include "trimmed/cover.h"
#include "trimmed/subset_fit.h"

namespace trimreg {
namespace {

constexpr std::size_t kMostRows = 3000;     // beyond this, only LMS has minima that differ much
constexpr std::size_t kLargeTable = 11500;  // its start is the minimum of a large sample

struct Neighbourhood {
  Buffer residuals;
  double limit = 0;
  Matrix spread;  // the inverse factor of the covered rows
};

Neighbourhood look_around(TableView table, Trimming trimming, const Vector& coef, Engine& engine) {
  Buffer residuals = residuals_of(table, coef, engine);
  const Cover cover = cover_nearest(table, trimming, residuals.data(), engine);
  RowMask rows = rows_within(residuals.data(), table.rows, cover.limit);
  return {std::move(residuals), cover.limit,
          fit_subset(cover.table, rows, coef, engine).inverse_factor};
}

// Fits around `centre`, up to `size` times each column of `spread` away.
Pool jolts(const Vector& centre, const Matrix& spread, double size, std::size_t count,
           Random& random) {
  Pool pool(centre.size());
  Vector draw(centre.size());
  for (std::size_t k = 0; k < count; ++k) {
    std::generate(draw.begin(), draw.end(), [&] { return 2 * random.uniform() - 1; });
    Candidate jolted{centre};
    const double share = 0.3 + 0.7 * static_cast<double>(k + 1) / static_cast<double>(count);
    add_scaled(jolted.coef, size * share, multiply(spread, draw.data()).data());
    pool.add(jolted);
  }
  return pool;
}

Candidate restart_squares(TableView table, Trimming trimming, Candidate best, Random random,
                          Engine& engine) {
  constexpr std::size_t kJolts = 16;
  constexpr int kSteps = 6;
  constexpr double kLargestJolt = 8;
  constexpr int kMostRounds = 3;
  const double each = total_weight(table) / static_cast<double>(table.rows);
  for (int round = 0; round < kMostRounds; ++round) {
    const Neighbourhood here = look_around(table, trimming, best.coef, engine);
    Pool pool =
        jolts(best.coef, here.spread, kLargestJolt * here.limit * std::sqrt(each), kJolts, random);
    pool.step(table, {trimming.criterion, trimming.covered, 0, kSteps}, engine);
    pool.keep_best(2);
    pool.converge(table, trimming, engine);
    if (!(pool.best().cost < best.cost * (1 - 1e-9))) {
      break;
    }
    best = pool.best();
  }
  return best;
}

// `reach` is how far the covered residuals move in a jolt, as a share of the threshold.
Candidate anneal_jolts(TableView table, Trimming trimming, const Vector& centre, double reach,
                       Random& random, Engine& engine) {
  constexpr int kSteps = 24;
  constexpr double kWidestBand = 0.6;
  const std::size_t count = table.rows > kLargeTable ? 8 : 16;
  const Neighbourhood here = look_around(table, trimming, centre, engine);
  // Only the rows near the threshold can come to decide an LMS cost.
  const double margin = 2 * reach;
  std::optional<BandRows> band;
  if (trimming.criterion == Criterion::kLms && margin < kWidestBand) {
    band = band_between(table, trimming, residuals_of(table, centre, engine).data(),
                        {0, here.limit * (1 - margin), here.limit * (1 + margin)}, engine);
  }
  const TableView rows = band ? band->table.view() : table;
  const Trimming part = band ? band->trimming : trimming;
  const double size =
      reach * here.limit * std::sqrt(3 * trimming.covered / static_cast<double>(table.predictors));
  Pool pool = jolts(band ? Vector(table.predictors) : centre, here.spread, size, count, random);
  const double width = std::min(0.35 * reach, 0.7);
  pool.step(rows, {trimming.criterion, part.covered, 0, kSteps, width, width / 10}, engine);
  pool.keep_best(table.rows > kMostRows ? 2 : 4);
  pool.converge(rows, part, engine);
  Candidate best = pool.best();
  if (band) {
    add_scaled(best.coef, 1, centre.data());
    best.cost = trimmed_cost(table, trimming, best.coef, engine);
  }
  return best;
}

int rounds_of_jolts(std::size_t rows, Criterion criterion) {
  if (rows > kMostRows) {
    return rows > kLargeTable ? 2 : 4;
  }
  return criterion == Criterion::kLms ? 6 : 4;
}

Candidate anneal_nearby(TableView table, Trimming trimming, Candidate best, Random random,
                        Engine& engine) {
  const int rounds = rounds_of_jolts(table.rows, trimming.criterion);
  // Rival minima lie about as far apart as the LMS estimate's error, which falls as the cube root.
  double reach = (table.rows > kLargeTable ? 2 : 3) *
                 std::sqrt(static_cast<double>(table.predictors)) /
                 std::cbrt(static_cast<double>(table.rows));
  const double shrink = 1 - 1.5 / std::max(rounds, 4);
  // A clear gain means that the fit is still travelling, and earns a round at the same reach.
  constexpr double kClearGain = 1 - 2e-3;
  for (int round = 0, spare = 2; round < rounds && best.cost > 0;) {
    const double before = best.cost;
    keep_cheaper(best, anneal_jolts(table, trimming, best.coef, reach, random, engine));
    if (!(best.cost < kClearGain * before && spare-- > 0)) {
      ++round;
      reach *= shrink;
    }
  }
  return best;
}

}  // namespace

Candidate search_widely(TableView table, Trimming trimming, Pool pool, Random random,
                        Engine& engine) {
  const std::size_t p = table.predictors;
  const double width = std::min(0.07 * static_cast<double>(p), 0.5);
  const auto steps = static_cast<int>(std::min<std::size_t>(p + 1, 12));
  // With few coefficients, elemental fits lie near minima that no least-squares step leads to.
  Pool elemental =
      Pool::elemental(table, 0, std::max<std::size_t>(512 / (p * p), 1), random, engine);
  pool.add(elemental);
  pool.step(table, {trimming.criterion, trimming.covered, 0, steps, width, width / 4}, engine);
  const std::size_t coefficients = trimming.criterion == Criterion::kLms ? 160 : 40;
  pool.keep_best(std::max<std::size_t>(coefficients / p, 2));
  if (trimming.criterion == Criterion::kLta) {  // some optimum is an elemental fit as it stands
    elemental.evaluate(table, trimming, engine);
    pool.add(elemental.best());
  }
  pool.converge(table, trimming, engine);
  return pool.best();
}

Candidate search_nearby(TableView table, Trimming trimming, Candidate best, Random random,
                        Engine& engine) {
  if (table.rows > kMostRows && trimming.criterion != Criterion::kLms) {
    return best;
  }
  return trimming.criterion == Criterion::kLts
             ? restart_squares(table, trimming, std::move(best), random, engine)
             : anneal_nearby(table, trimming, std::move(best), random, engine);
}

}  // namespace trimreg
