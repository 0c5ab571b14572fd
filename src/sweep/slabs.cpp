// docs/sweep.md derives the constants.

#include "sweep/slabs.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "sweep/restricted_slabs.h"

namespace trimreg {
namespace {

using Kind = SlabAnswer::Kind;

// By Markov's inequality, a share of at least 1 - 1 / kReach of the covered weight has a loss of at
// most kReach times the mean.
constexpr double kReach = 3;

// The rows that restriction points may be drawn from.
struct Pool {
  RowList rows;
  Vector totals;       // of their weights, running
  double covered = 0;  // any fit covers at least this much of them

  // Leaves out responses beyond `farthest`.
  Pool(TableView table, Trimming trimming, double farthest) : covered(trimming.covered) {
    for (std::size_t i = 0; i < table.rows; ++i) {
      if (std::fabs(table.column(table.predictors)[i]) <= farthest) {
        totals.push_back((rows.empty() ? 0 : totals.back()) + table.weight(i));
        rows.push_back(i);
      } else {
        covered -= table.weight(i);
      }
    }
  }

  [[nodiscard]] double draws(double failure) const {
    const double hit = (1 - 1 / kReach) * covered / totals.back();
    return std::min(std::ceil(std::log(failure) / std::log1p(-hit)),
                    static_cast<double>(rows.size()));
  }
};

// Seen from a far response, rounding makes all near rows alike. So those are left out if they can
// be.
Pool restriction_pool(TableView table, Trimming trimming) {
  constexpr double kFar = 1e9;
  Pool near(table, trimming, kFar);
  return near.covered >= trimming.covered / 16 ? near : Pool(table, trimming, kInfinity);
}

// Independent draws by weight, without their repeats; or all rows, if those are no more.
RowList restriction_rows(const Pool& pool, const SlabOptions& options) {
  RowList rows(static_cast<std::size_t>(pool.draws(options.failure)));
  if (rows.size() == pool.rows.size()) {
    return pool.rows;
  }
  Random random = options.random.stream(~std::uint64_t{0});
  for (std::size_t& row : rows) {
    const auto drawn = std::upper_bound(pool.totals.begin(), pool.totals.end() - 1,
                                        random.uniform() * pool.totals.back());
    row = pool.rows[drawn - pool.totals.begin()];
  }
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

// Its answer is a fit that costs less than (1 + eps) * level, or that the optimum probably costs at
// least `level`. The factor 1 + eps is spent in eight equal steps.
SlabQuestion question_at(double level, TableView table, Trimming trimming,
                         const SlabOptions& options, const Pool& pool, const Vector& centre) {
  const double step = std::pow(1 + std::min(options.eps, 1.0), 1.0 / 8);
  const auto size_at = [&](double factor) { return trimming.typical_residual(factor * level); };

  // One step for passing through the nearest offset, and not the optimum's own intercept.
  const double reach = size_at(kReach * trimming.covered / pool.covered);
  Vector offsets(static_cast<std::size_t>(std::ceil(reach / size_at(step - 1))));
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    offsets[k] = reach * (static_cast<double>(2 * k + 1) / static_cast<double>(offsets.size()) - 1);
  }

  // Four for a row that may be two slabs beyond where it is counted, and two for the rows that are
  // counted as 0. The last step is the progress that a fit must make.
  const double growth = (trimming.criterion == Criterion::kLta ? step * step : step) - 1;
  const double sought = step * level;
  const double first = size_at(step * step - 1) / (1 + growth);
  const double least_share =
      has_whole_weights(table, trimming.covered) ? 0.5 : trimming.covered - trimming.enough();
  const double last = Trimming{trimming.criterion, least_share}.typical_residual(sought);
  return {table,
          trimming,
          options.intercept,
          centre,
          std::move(offsets),
          {trimming, first, last, growth},
          sought,
          std::pow(step, 7.5) * level};
}

// The first fit found, in the order of the rows; or why there is none.
SlabAnswer ask(const SlabQuestion& question, const RowList& rows, Random random, Engine& engine) {
  constexpr std::size_t kRowsPerRound = 16;
  SlabAnswer outcome;
  for (std::size_t done = 0; done < rows.size(); done += kRowsPerRound) {
    engine.report({"Counting slabs", static_cast<double>(done) / static_cast<double>(rows.size())});
    std::vector<SlabAnswer> answers(std::min(kRowsPerRound, rows.size() - done));
    const auto work = static_cast<double>(1000 * (question.table.rows + question.slabs.size()));
    engine.for_each(answers.size(), work, [&](std::size_t k) {
      answers[k] = ask_at_row(question, rows[done + k], random.stream(done + k), engine);
    });
    for (SlabAnswer& answer : answers) {
      if (answer.kind == Kind::kFound || answer.kind == Kind::kStopped) {
        return std::move(answer);
      }
      outcome.kind = std::max(outcome.kind, answer.kind);
    }
  }
  return outcome;
}

}  // namespace

SlabResult search_slabs(TableView table, Trimming trimming, const SlabOptions& options,
                        Candidate best, const std::function<Candidate(const Vector&)>& improve,
                        Engine& engine) {
  const Pool pool = restriction_pool(table, trimming);
  const RowList rows = restriction_rows(pool, options);
  double bound = 0;
  double plunge = 2;
  // Every other question would end the search, as the best fit is often near the optimum already.
  // The rest halve the logarithm of the gap, or plunge ever deeper while there is no bound.
  for (bool closing = true; bound < best.cost / (1 + options.eps); closing = !closing) {
    double level = best.cost / (1 + options.eps);
    if (!closing) {
      level = bound > 0 ? std::sqrt(bound) * std::sqrt(level) : level / plunge;
      plunge = std::min(plunge * plunge, 1e16);
    }
    if (!(level > 1e-280 && level < 1e280)) {
      break;
    }
    const SlabAnswer answer = ask(question_at(level, table, trimming, options, pool, best.coef),
                                  rows, options.random, engine);
    if (answer.kind == Kind::kStopped) {
      return {bound, false};
    }
    const double before = best.cost;
    if (answer.kind == Kind::kNone) {
      bound = level;
    } else if (answer.kind == Kind::kFound) {
      best = improve(answer.coef);
    }
    if (closing && answer.kind != Kind::kNone && best.cost >= before) {
      break;
    }
  }
  return {bound, true};
}

double slab_seconds(TableView table, Trimming trimming, const SlabOptions& options) {
  const auto rows = static_cast<double>(table.rows);
  const auto slopes = static_cast<double>(table.predictors - 1);
  const double eps = std::min(options.eps, 1.0);
  const double regions = 10 * std::pow(10 / std::sqrt(eps), slopes);
  // Few rows cut the space into fewer regions, and are sorted instead of tallied in every slab.
  const double work = rows / (rows + 30) * (rows + std::min(200 + 10 / eps, 2 * rows));
  const double seconds_per_region = 1e-9 * (slopes + 1) * (slopes + 1) * work;
  return restriction_pool(table, trimming).draws(options.failure) * regions * seconds_per_region;
}

}  // namespace trimreg
