#include "fast/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "fast/location.h"
#include "fast/pool.h"
#include "fast/sample.h"
#include "kernels/selection.h"
#include "trimmed/subset_fit.h"

namespace trimreg {
namespace {

constexpr std::size_t kBatch = 512;  // starts in one tournament; more are run batch after batch
constexpr std::size_t kMostFirstSamples = 4;

enum Stream : std::uint64_t { kStarts, kFirstSamples, kLaterSamples, kJolts };

// Each round after the first keeps fewer fits, and steps them further on twice the rows.
struct Round {
  std::size_t fits;
  int steps;
  double slack;  // as a share of the covered rows
};
constexpr std::array<Round, 3> kRounds{{{128, 2, 0.03}, {32, 3, 0.01}, {16, 4, 0}}};
constexpr double kFirstSlack = 0.08;
constexpr std::size_t kFinalists = 4;
constexpr int kPlannedSteps = 8;  // for the starts that are not random

class Search {
 public:
  Search(TableView table, std::size_t covered, const SearchOptions& options, Engine& engine)
      : table_(table),
        covered_(covered),
        options_(options),
        engine_(engine),
        first_size_(std::max<std::size_t>(160, 8 * table.predictors)) {}

  SearchResult resample() {
    Pool leaders = empty_pool();
    const std::size_t used = for_each_batch([&](std::size_t first, std::size_t count) {
      Pool pool = Pool::elemental(table_, first, count, options_.random.stream(kStarts), engine_);
      pool.evaluate(table_, covered_, engine_);
      leaders.add(pool.best());
    });
    return {leaders.best(), false, used};
  }

  SearchResult run() {
    std::vector<Sample> samples;
    for (std::size_t k = 0; k < kRounds.size(); ++k) {
      samples.push_back(later_sample(first_size_ << (k + 1)));
    }
    Pool leaders = empty_pool();
    const std::size_t used = for_each_batch([&](std::size_t first, std::size_t count) {
      Pool pool = first_round(first, count);
      for (std::size_t k = 0; k < kRounds.size(); ++k) {
        pool.keep_best(kRounds[k].fits);
        play(pool, samples[k], kRounds[k].steps, kRounds[k].slack);
      }
      leaders.add(pool);
      leaders.keep_best(kFinalists);
    });

    // Random starts alone give no breakdown guarantee and no consistency (Olive and Hawkins).
    const std::array<Candidate, 2> anchors{least_squares(),
                                           c_step(table_, covered_, zero(), engine_)};
    Pool planned = empty_pool();
    planned.add(anchors[0]);
    planned.add(anchors[1]);
    planned.add(central_fit(samples.back()));
    play(planned, samples.back(), kPlannedSteps, 0.01);
    leaders.add(planned);
    leaders.keep_best(kFinalists);

    Candidate best = converge(std::move(leaders), samples.back().table().rows);
    for (const Candidate& anchor : anchors) {
      if (!(trimmed_cost(table_, covered_, anchor.coef, engine_) >= best.cost)) {
        Candidate rival = concentrate(table_, covered_, anchor.coef, engine_);
        if (rival.cost < best.cost) {
          best = std::move(rival);
        }
      }
    }
    return {settle(table_, covered_, restart_nearby(std::move(best)), engine_), false, used};
  }

 private:
  [[nodiscard]] Vector zero() const { return Vector(table_.predictors); }
  [[nodiscard]] Pool empty_pool() const { return Pool(table_.predictors); }

  template <class Batch>
  std::size_t for_each_batch(const Batch& batch) {
    std::size_t done = 0;
    do {
      engine_.report({"Trying starts",
                      0.5 * static_cast<double>(done) / static_cast<double>(options_.starts)});
      const std::size_t count = std::min(kBatch, options_.starts - done);
      batch(done, count);
      done += count;
    } while (done < options_.starts && !engine_.out_of_time());
    return done;
  }

  Sample later_sample(std::size_t size) {
    return {table_,
            covered_,
            size,
            options_.random.stream(kLaterSamples).stream(size),
            Sample::Rank::kAny,
            engine_};
  }

  void play(Pool& pool, const Sample& sample, int steps, double slack) {
    const auto rows = static_cast<std::size_t>(slack * static_cast<double>(sample.covered()));
    pool.step(sample.table(), {sample.covered(), rows, steps}, engine_);
  }

  // Starts are spread over several samples, as any one may be mostly outliers.
  Pool first_round(std::size_t first, std::size_t count) {
    const std::size_t groups = std::clamp<std::size_t>(
        std::min(table_.rows / first_size_, count / 32), 1, kMostFirstSamples);
    std::vector<Pool> pools(groups, empty_pool());
    const double work = step_work(first_size_ * count / groups, table_.predictors);
    engine_.for_each(groups, work * options_.steps, [&](std::size_t group) {
      const std::size_t begin = first + count * group / groups;
      const std::size_t end = first + count * (group + 1) / groups;
      const Sample sample(
          table_, covered_,
          groups == 1 ? std::max(first_size_, std::min(table_.rows, 2 * first_size_)) : first_size_,
          options_.random.stream(kFirstSamples).stream(begin), Sample::Rank::kFull, engine_);
      pools[group] = Pool::elemental(sample.table(), begin, end - begin,
                                     options_.random.stream(kStarts), engine_);
      play(pools[group], sample, options_.steps, kFirstSlack);
      pools[group].keep_best(kRounds.front().fits / groups);
    });
    Pool pool = empty_pool();
    for (const Pool& part : pools) {
      pool.add(part);
    }
    return pool;
  }

  Candidate least_squares() {
    const Values response{table_.column(table_.predictors), table_.rows, true};
    Vector sums = cross_products(table_, response.data, kAnyFinite, engine_);
    Candidate fit{zero()};
    engine_.kernels().solve(table_.predictors, sums.data(), fit.coef.data());
    return fit;
  }

  // Least squares on the rows nearest the centre of the predictors. It finds the majority when
  // there are too many coefficients for any random start to miss a cluster of leverage points.
  Candidate central_fit(const Sample& sample) {
    const TableView rows = sample.table();
    Buffer distances(rows.rows);
    std::fill_n(distances.data(), rows.rows, 0);
    for (std::size_t j = 0; j <= rows.predictors; ++j) {
      for (std::size_t i = 0; i < rows.rows; ++i) {
        distances[i] += rows.column(j)[i] * rows.column(j)[i];
      }
    }
    const double limit = cover_smallest(distances.data(), rows.rows, sample.covered(), engine_);
    RowMask nearest = rows_within(distances.data(), rows.rows, limit);
    return {fit_subset(rows, nearest, zero(), engine_).coef};
  }

  // Takes the leaders to their fixed points on ever more rows, and ever fewer of them.
  Candidate converge(Pool leaders, std::size_t size) {
    constexpr std::size_t kGrowth = 6;
    constexpr std::size_t kRowsForSeveral = 20000;
    for (;;) {
      engine_.report({"Concentrating", 0.6});
      const Sample sample = later_sample(size *= kGrowth);
      leaders.converge(sample.table(), sample.covered(), engine_);
      if (sample.table().rows == table_.rows) {
        return leaders.best();
      }
      leaders.keep_best(size < kRowsForSeveral ? leaders.size() : 1);
    }
  }

  // The cost has many shallow minima close together, so restart from small jolts of the best.
  Candidate restart_nearby(Candidate best) {
    constexpr std::size_t kMostRows = 3000;
    constexpr std::size_t kJoltCount = 16;
    constexpr int kJoltSteps = 6;
    constexpr double kLargestJolt = 8;
    constexpr int kMostRounds = 3;
    if (table_.rows > kMostRows) {
      return best;
    }
    Random random = options_.random.stream(kJolts);
    for (int round = 0; round < kMostRounds; ++round) {
      Buffer residuals = residuals_of(table_, best.coef, engine_);
      const double limit = cover_smallest(residuals.data(), table_.rows, covered_, engine_);
      RowMask rows = rows_within(residuals.data(), table_.rows, limit);
      const Matrix spread = fit_subset(table_, rows, best.coef, engine_).inverse_factor;
      Pool pool = empty_pool();
      Vector draw = zero();
      for (std::size_t k = 0; k < kJoltCount; ++k) {
        std::generate(draw.begin(), draw.end(), [&] { return 2 * random.uniform() - 1; });
        const double size =
            kLargestJolt * (0.3 + 0.7 * static_cast<double>(k + 1) / kJoltCount) * limit;
        Candidate jolted = best;
        add_scaled(jolted.coef, size, multiply(spread, draw.data()).data());
        pool.add(jolted);
      }
      pool.step(table_, {covered_, 0, kJoltSteps}, engine_);
      pool.keep_best(2);
      pool.converge(table_, covered_, engine_);
      if (!(pool.best().cost < best.cost * (1 - 1e-9))) {
        break;
      }
      best = pool.best();
    }
    return best;
  }

  TableView table_;
  std::size_t covered_;
  const SearchOptions& options_;
  Engine& engine_;
  std::size_t first_size_;
};

}  // namespace

SearchResult fast_search(TableView table, std::size_t covered, const SearchOptions& options,
                         Engine& engine) {
  if (is_location_problem(table)) {
    return {best_location(table, covered, engine), true, options.starts};
  }
  if (table.predictors == 0 || (covered == table.rows && options.steps > 0)) {
    return {settle(table, covered, {Vector(table.predictors)}, engine), true, options.starts};
  }
  Search search(table, covered, options, engine);
  return options.steps == 0 ? search.resample() : search.run();
}

}  // namespace trimreg
