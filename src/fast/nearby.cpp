#include "fast/nearby.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "fast/pool.h"
#include "trimmed/band.h"
#include "trimmed/cover.h"
#include "trimmed/subset_fit.h"

namespace trimreg {
namespace {

constexpr std::size_t kMostRows = 3000;  // beyond this, only LMS has minima that differ much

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

Candidate anneal_nearby(TableView table, Trimming trimming, Candidate best, Random random,
                        Engine& engine) {
  const auto n = static_cast<double>(table.rows);
  const auto p = static_cast<double>(table.predictors);
  const bool minimax = trimming.criterion == Criterion::kLms;
  // How far the covered residuals move between rival minima, as a share of the threshold.
  double reach = 2 * std::sqrt(p) / std::cbrt(n);
  const int rounds = table.rows > 20000 ? 2 : 4;
  const std::size_t count = table.rows > 20000 ? 8 : 16;
  for (int round = 0; round < rounds && best.cost > 0; ++round, reach *= 0.6) {
    const Neighbourhood here = look_around(table, trimming, best.coef, engine);
    const double margin = 2.5 * reach;
    std::optional<Band> band;
    if (minimax && margin < 0.6) {
      band = band_between(table, trimming, residuals_of(table, best.coef, engine).data(),
                          {0, here.limit * (1 - margin), here.limit * (1 + margin)}, engine);
    }
    const TableView rows = band ? band->table.view() : table;
    const Trimming part = band ? band->trimming : trimming;
    Pool pool = jolts(band ? Vector(table.predictors) : best.coef, here.spread,
                      reach * here.limit * std::sqrt(3 * trimming.covered / p), count, random);
    const double first = std::min(0.5 * reach, 0.7);
    pool.step(rows, {trimming.criterion, part.covered, 0, static_cast<int>(24), first, first * 0.1},
              engine);
    pool.keep_best(2);
    pool.converge(rows, part, engine);
    Candidate rival = pool.best();
    if (band) {
      add_scaled(rival.coef, 1, best.coef.data());
      rival.cost = trimmed_cost(table, trimming, rival.coef, engine);
    }
    keep_cheaper(best, std::move(rival));
  }
  return best;
}

}  // namespace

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
