#include "fast/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "fast/location.h"
#include "fast/nearby.h"
#include "fast/pool.h"
#include "fast/repeats.h"
#include "fast/sample.h"
#include "trimmed/cover.h"
#include "trimmed/subset_fit.h"

namespace trimreg {
namespace {

constexpr std::size_t kBatch = 512;  // starts in one tournament; more are run batch after batch
constexpr std::size_t kMostFirstSamples = 4;
constexpr std::size_t kSmallTable = 400;

enum Stream : std::uint64_t { kStarts, kFirstSamples, kLaterSamples, kJolts, kWideStarts };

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
  Search(TableView table, Trimming trimming, const SearchOptions& options, Engine& engine)
      : table_(table),
        trimming_(trimming),
        options_(options),
        engine_(engine),
        first_size_(std::max<std::size_t>(160, 8 * table.predictors)) {}

  SearchResult resample() {
    Pool leaders = empty_pool();
    for_each_batch([&](std::size_t first, std::size_t count) {
      Pool pool = Pool::elemental(table_, first, count, options_.random.stream(kStarts), engine_);
      pool.evaluate(table_, trimming_, engine_);
      leaders.add(pool.best());
    });
    const Vector best = leaders.best().coef;
    return {{best, trimmed_cost(table_, trimming_, best, engine_)}};
  }

  SearchResult run() {
    // Random starts alone give no breakdown guarantee and no consistency (Olive and Hawkins).
    const std::array<Candidate, 2> anchors{
        least_squares(), c_step(table_, {Criterion::kLts, trimming_.covered}, zero(), engine_)};
    if (anchors[1].cost == 0 && anchors[1].coef == zero()) {  // most responses are equal
      return {settle(table_, trimming_, anchors[1], engine_)};
    }
    std::vector<Sample> samples;
    for (std::size_t k = 0; k < kRounds.size(); ++k) {
      samples.push_back(later_sample(first_size_ << (k + 1)));
    }
    Pool leaders = empty_pool();
    Candidate narrow_best;
    for_each_batch([&](std::size_t first, std::size_t count) {
      Pool pool = first_round(first, count);
      if (trimming_.criterion != Criterion::kLts && table_.rows <= kSmallTable) {
        keep_cheaper(narrow_best,
                     search_widely(table_, trimming_, pool,
                                   options_.random.stream(kWideStarts).stream(first), engine_));
      }
      for (std::size_t k = 0; k < kRounds.size(); ++k) {
        pool.keep_best(kRounds[k].fits);
        play(pool, samples[k], trimming_.criterion, kRounds[k].steps, kRounds[k].slack);
      }
      leaders.add(pool);
      leaders.keep_best(kFinalists);
    });

    Pool planned = empty_pool();
    planned.add(anchors[0]);
    planned.add(anchors[1]);
    planned.add(central_fit(samples.back()));
    if (table_.predictors < kManyPredictors) {
      play(planned, samples.back(), Criterion::kLts, kPlannedSteps, 0.01);
    } else {
      planned.converge(samples.back().table(), {Criterion::kLts, samples.back().trimming().covered},
                       engine_);
    }
    if (trimming_.criterion != Criterion::kLts) {
      play(planned, samples.back(), trimming_.criterion, kRounds.back().steps, 0);
    }
    leaders.add(planned);
    leaders.keep_best(kFinalists);

    Candidate best = converge(std::move(leaders), samples.back().table().rows);
    for (const Candidate& anchor : anchors) {
      if (!(trimmed_cost(table_, trimming_, anchor.coef, engine_) >= best.cost)) {
        Pool lone = empty_pool();
        lone.add(anchor);
        lone.converge(table_, trimming_, engine_);
        keep_cheaper(best, lone.best());
      }
    }
    keep_cheaper(best, std::move(narrow_best));
    best =
        search_nearby(table_, trimming_, std::move(best), options_.random.stream(kJolts), engine_);
    return {settle(table_, trimming_, std::move(best), engine_)};
  }

 private:
  [[nodiscard]] Vector zero() const { return Vector(table_.predictors); }
  [[nodiscard]] Pool empty_pool() const { return Pool(table_.predictors); }

  template <class Batch>
  void for_each_batch(const Batch& batch) {
    std::size_t done = 0;
    do {
      engine_.report({"Trying starts",
                      0.5 * static_cast<double>(done) / static_cast<double>(options_.starts)});
      const std::size_t count = std::min(kBatch, options_.starts - done);
      batch(done, count);
      done += count;
    } while (done < options_.starts && !engine_.out_of_time());
  }

  Sample later_sample(std::size_t size) {
    return {table_,
            trimming_,
            size,
            options_.random.stream(kLaterSamples).stream(size),
            Sample::Rank::kAny,
            engine_};
  }

  void play(Pool& pool, const Sample& sample, Criterion criterion, int steps, double slack) {
    LaneSteps plan{criterion, sample.trimming().covered, 0, steps};
    plan.slack = std::floor(slack * plan.covered);
    if (criterion != Criterion::kLts) {
      // A smoothed step is cheaper than a C-step, and goes less far.
      plan.steps *= 3;
      plan.first_width = 0.6;
      plan.last_width = 0.15;
    }
    pool.step(sample.table(), plan, engine_);
  }

  // Starts are spread over several samples, as any one may be mostly outliers.
  Pool first_round(std::size_t first, std::size_t count) {
    std::size_t groups = std::clamp<std::size_t>(std::min(table_.rows / first_size_, count / 32), 1,
                                                 kMostFirstSamples);
    groups += static_cast<std::size_t>(groups == 3);  // which two threads would share badly
    std::vector<Pool> pools(groups, empty_pool());
    const double work = step_work(first_size_ * count / groups, table_.predictors);
    engine_.for_each(groups, work * options_.steps, [&](std::size_t group) {
      const std::size_t begin = first + count * group / groups;
      const std::size_t end = first + count * (group + 1) / groups;
      const Sample sample(
          table_, trimming_,
          groups == 1 ? std::max(first_size_, std::min(table_.rows, 2 * first_size_)) : first_size_,
          options_.random.stream(kFirstSamples).stream(begin), Sample::Rank::kFull, engine_);
      pools[group] = Pool::elemental(sample.table(), begin, end - begin,
                                     options_.random.stream(kStarts), engine_);
      const auto starts = static_cast<double>(count);
      if (choices(sample.table().rows, table_.predictors, starts) < starts) {
        pools[group].drop_repeats();
      }
      // Least-squares steps leave a bad start fastest, whatever the criterion.
      play(pools[group], sample, Criterion::kLts, options_.steps, kFirstSlack);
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
    const Cover cover = cover_nearest(rows, sample.trimming(), distances.data(), engine_);
    RowMask nearest = rows_within(distances.data(), rows.rows, cover.limit);
    return {fit_subset(cover.table, nearest, zero(), engine_).coef};
  }

  // Takes the leaders to their fixed points on ever more rows, and ever fewer of them.
  Candidate converge(Pool leaders, std::size_t size) {
    constexpr std::size_t kGrowth = 6;
    constexpr std::size_t kRowsForSeveral = 20000;
    for (;;) {
      engine_.report({"Concentrating", 0.6});
      const Sample sample = later_sample(size *= kGrowth);
      // On so many rows, the price of a leader as it stands tells where it will end.
      if (sample.table().rows > kRowsForSeveral && leaders.size() > 1 &&
          trimming_.criterion != Criterion::kLms) {
        leaders.evaluate(sample.table(), sample.trimming(), engine_);
        leaders.keep_best(1);
      }
      leaders.converge(sample.table(), sample.trimming(), engine_);
      if (sample.table().rows == table_.rows) {
        return leaders.best();
      }
      // L1 steps are the dearest, and their minima differ little.
      const std::size_t several = trimming_.criterion == Criterion::kLta ? 2 : kFinalists;
      leaders.keep_best(size < kRowsForSeveral ? several : 1);
      // Concentration alone does not take an LMS fit to the next sample's minimum.
      if (trimming_.criterion == Criterion::kLms) {
        leaders.add(search_nearby(sample.table(), sample.trimming(), leaders.best(),
                                  options_.random.stream(kJolts), engine_));
        leaders.keep_best(leaders.size() - 1);
      }
    }
  }

  TableView table_;
  Trimming trimming_;
  const SearchOptions& options_;
  Engine& engine_;
  std::size_t first_size_;
};

}  // namespace

SearchResult fast_search(TableView table, Trimming trimming, const SearchOptions& options,
                         Engine& engine) {
  const std::optional<Table> standard = standard_repeats(table, trimming.covered, engine);
  table = standard ? standard->view() : table;
  if (is_location_problem(table)) {
    return {best_location(table, trimming, engine), true};
  }
  // With no choice of rows the cost is convex.
  if (table.predictors == 0 || (trimming.covered >= total_weight(table) && options.steps > 0)) {
    const bool solved = table.predictors == 0 || trimming.criterion == Criterion::kLts;
    return {settle(table, trimming, {Vector(table.predictors)}, engine), solved};
  }
  Search search(table, trimming, options, engine);
  return options.steps == 0 ? search.resample() : search.run();
}

}  // namespace trimreg
