#include "fast/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "fast/location.h"
#include "fast/pool.h"
#include "kernels/selection.h"
#include "trimmed/subset_fit.h"

namespace trimreg {
namespace {

double T(const char* name, double d) { const char* v = std::getenv(name); return v ? std::atof(v) : d; }

constexpr std::size_t kBatch = 512;  // starts in one tournament; more are run batch after batch
constexpr std::size_t kMostFirstSamples = 4;

enum Stream : std::uint64_t { kStarts, kFirstSamples, kLaterSamples, kJolts };

// Each round after the first keeps fewer fits, and steps them further on twice the rows.
struct Round {
  std::size_t fits;
  int steps;
  double slack;  // as a share of the covered rows
};

class Search {
 public:
  Search(TableView table, std::size_t covered, const SearchOptions& options, Engine& engine)
      : table_(table),
        covered_(covered),
        options_(options),
        engine_(engine),
        first_size_(std::max<std::size_t>(T("M1",160), T("MP",8) * table.predictors)) {
    kRounds = {{{size_t(T("K2",128)), int(T("S2",2)), T("L2",0.03)}, {size_t(T("K3",32)), int(T("S3",3)), T("L3",0.01)}, {size_t(T("K4",16)), int(T("S4",4)), 0}}};
    kFinalists = T("KF", 4);
  }
  std::array<Round, 3> kRounds; std::size_t kFinalists;

  SearchResult resample() {
    Pool best;
    const std::size_t used = for_each_batch([&](std::size_t first, std::size_t count) {
      Pool pool = elemental_pool(table_, first, count, options_.random.stream(kStarts), engine_);
      engine_.for_each(count, 8 * static_cast<double>(table_.rows * (table_.predictors + 4)),
                       [&](std::size_t k) {
                         pool[k].cost = trimmed_cost(table_, covered_, pool[k].coef, engine_);
                       });
      append(best, std::move(pool));
      keep_best(best, 1);
    });
    return {std::move(best.front()), false, used};
  }

  SearchResult run() {
    std::vector<Sample> samples;
    for (std::size_t k = 0; k < kRounds.size(); ++k) {
      samples.push_back(later_sample(first_size_ << (k + 1)));
    }
    Pool leaders;
    const std::size_t used = for_each_batch([&](std::size_t first, std::size_t count) {
      Pool pool = first_round(first, count);
      for (std::size_t k = 0; k < kRounds.size(); ++k) {
        keep_best(pool, kRounds[k].fits);
        play(pool, samples[k], kRounds[k].steps, kRounds[k].slack);
      }
      append(leaders, std::move(pool));
      keep_best(leaders, kFinalists);
    });

    // Random starts alone give no breakdown guarantee and no consistency (Olive and Hawkins).
    const Pool anchors{least_squares(), c_step(table_, covered_, zero(), engine_)};
    Pool planned = anchors;
    planned.push_back(central_fit(samples.back()));
    play(planned, samples.back(), T("SP", 8), 0.01);
    append(leaders, std::move(planned));
    keep_best(leaders, kFinalists);

    Candidate best = converge(std::move(leaders), samples.back().table().rows);
    for (const Candidate& anchor : anchors) {
      if (!(trimmed_cost(table_, covered_, anchor.coef, engine_) >= best.cost)) {
        Candidate rival = concentrate(table_, covered_, anchor.coef, engine_);
        best = rival.cost < best.cost ? std::move(rival) : std::move(best);
      }
    }
    return {settle(table_, covered_, restart_nearby(std::move(best)), engine_), false, used};
  }

 private:
  [[nodiscard]] Vector zero() const { return Vector(table_.predictors); }

  template <class Batch>
  std::size_t for_each_batch(const Batch& batch) {
    std::size_t done = 0;
    do {
      engine_.report({"Trying starts", 0.5 * static_cast<double>(done) /
                                           static_cast<double>(options_.starts)});
      const std::size_t count = std::min(kBatch, options_.starts - done);
      batch(done, count);
      done += count;
    } while (done < options_.starts && !engine_.out_of_time());
    return done;
  }

  Sample later_sample(std::size_t size) {
    return {table_, covered_, size, options_.random.stream(kLaterSamples).stream(size),
            false,  engine_};
  }

  void play(Pool& pool, const Sample& sample, int steps, double slack) {
    const auto rows = static_cast<std::size_t>(slack * static_cast<double>(sample.covered()));
    step_pool(pool, sample.table(), {sample.covered(), rows, steps}, engine_);
  }

  // Starts are spread over several samples, as any one may be mostly outliers.
  Pool first_round(std::size_t first, std::size_t count) {
    const std::size_t groups =
        std::clamp<std::size_t>(std::min(table_.rows / first_size_, count / 32), 1, kMostFirstSamples);
    std::vector<Pool> pools(groups);
    const auto work = static_cast<double>(count / groups * first_size_ *
                                          (packed_size(table_.predictors + 2) + 20));
    engine_.for_each(groups, work * options_.steps, [&](std::size_t group) {
      const std::size_t begin = first + count * group / groups;
      const std::size_t end = first + count * (group + 1) / groups;
      const Sample sample(table_, covered_, groups == 1 ? std::max(first_size_, std::min(table_.rows, 2 * first_size_)) : first_size_,
                          options_.random.stream(kFirstSamples).stream(begin), true, engine_);
      pools[group] = elemental_pool(sample.table(), begin, end - begin,
                                    options_.random.stream(kStarts), engine_);
      play(pools[group], sample, options_.steps, T("L1", 0.08));
      keep_best(pools[group], kRounds.front().fits / groups);
    });
    Pool pool;
    for (Pool& part : pools) {
      append(pool, std::move(part));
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
    const std::size_t kRowsForSeveral = T("RS", 20000);
    for (;;) {
      engine_.report({"Concentrating", 0.6});
      const Sample sample = later_sample(size *= kGrowth);
      converge_pool(leaders, sample.table(), sample.covered(), engine_);
      if (sample.table().rows == table_.rows) {
        keep_best(leaders, 1);
        return std::move(leaders.front());
      }
      keep_best(leaders, size < kRowsForSeveral ? leaders.size() : 1);
    }
  }

  // The cost has many shallow minima close together, so restart from small jolts of the best.
  Candidate restart_nearby(Candidate best) {
    const std::size_t kMostRows = T("JR", 3000);
    const std::size_t kJoltCount = T("JC", 16);
    const int kMostRounds = T("JN", 3);
    if (table_.rows > kMostRows) return best;
    Random random = options_.random.stream(kJolts);
    for (int round = 0; round < kMostRounds; ++round) {
      Buffer residuals = residuals_of(table_, best.coef, engine_);
      const double limit = cover_smallest(residuals.data(), table_.rows, covered_, engine_);
      RowMask rows = rows_within(residuals.data(), table_.rows, limit);
      const Matrix spread = fit_subset(table_, rows, best.coef, engine_).inverse_factor;
      Pool pool(kJoltCount, best);
      Vector draw = zero();
      const double js = T("JS", 8);
      for (std::size_t k = 0; k < pool.size(); ++k) {
        std::generate(draw.begin(), draw.end(), [&] { return 2 * random.uniform() - 1; });
        const double size = js * (0.3 + 0.7 * (k + 1.0) / kJoltCount) * limit;
        add_scaled(pool[k].coef, size, multiply(spread, draw.data()).data());
      }
      step_pool(pool, table_, {covered_, 0, int(T("JT", 6))}, engine_);
      keep_best(pool, T("JK", 2));
      converge_pool(pool, table_, covered_, engine_);
      keep_best(pool, 1);
      if (!(pool.front().cost < best.cost * (1 - 1e-9))) {
        break;
      }
      best = std::move(pool.front());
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
