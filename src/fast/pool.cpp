#include "fast/pool.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "trimmed/span.h"

namespace trimreg {
namespace {

constexpr std::size_t kMostLanes = 8;

// Packs each vector's worth of fits into lanes, runs kernel(first fit, coefs, costs), and unpacks.
template <class Kernel>
void for_each_vector(Pool& pool, std::size_t predictors, double work_per_fit, Engine& engine,
                     const Kernel& kernel) {
  const std::size_t width = engine.kernels().width;
  const auto task = [&](std::size_t index) {
    const std::size_t first = index * width;
    const std::size_t used = std::min(width, pool.size() - first);
    Buffer lanes((predictors + 1) * width);
    double* costs = lanes.data() + predictors * width;
    for (std::size_t k = 0; k < width; ++k) {
      const Candidate& fit = pool[first + std::min(k, used - 1)];
      costs[k] = fit.cost;
      for (std::size_t j = 0; j < predictors; ++j) {
        lanes[j * width + k] = fit.coef[j];
      }
    }
    kernel(first, lanes.data(), costs);
    for (std::size_t k = 0; k < used; ++k) {
      pool[first + k].cost = costs[k];
      for (std::size_t j = 0; j < predictors; ++j) {
        pool[first + k].coef[j] = lanes[j * width + k];
      }
    }
  };
  engine.for_each((pool.size() + width - 1) / width, work_per_fit * kMostLanes, task);
}

double step_work(TableView table) {
  return static_cast<double>(table.rows * (packed_size(table.predictors + 2) + 20));
}

}  // namespace

Sample::Sample(TableView whole, std::size_t covered, std::size_t size, Random random,
               bool full_rank, Engine& engine)
    : view_(whole), covered_(covered) {
  if (size + size / 2 >= whole.rows) {
    return;
  }
  RowList rows = sample_rows(whole.rows, size, random);
  if (full_rank) {
    rows = span_rows(whole, std::move(rows), {}, engine).rows;
  }
  copy_ = Table(whole, rows);
  view_ = copy_.view();
  covered_ = std::max(whole.predictors + 1, covered * rows.size() / whole.rows);
}

Pool elemental_pool(TableView table, std::size_t first, std::size_t count, Random random,
                    Engine& engine) {
  const std::size_t p = table.predictors;
  Pool pool(count, {Vector(p)});
  for_each_vector(pool, p, static_cast<double>(p * p * (2 * p + 20)), engine,
                  [&](std::size_t at, double* coefs, double* /*costs*/) {
                    std::array<Random, kMostLanes> streams;
                    for (std::size_t k = 0; k < kMostLanes; ++k) {
                      streams[k] = random.stream(first + at + k);
                    }
                    engine.kernels().elemental_fits(table, streams.data(), coefs, engine);
                  });
  return pool;
}

void step_pool(Pool& pool, TableView table, LaneSteps plan, Engine& engine) {
  for_each_vector(pool, table.predictors, plan.steps * step_work(table), engine,
                  [&](std::size_t /*at*/, double* coefs, double* costs) {
                    engine.kernels().concentrate_lanes(table, plan, coefs, costs, engine);
                  });
}

void converge_pool(Pool& pool, TableView table, std::size_t covered, Engine& engine) {
  engine.for_each(pool.size(), 10 * step_work(table), [&](std::size_t k) {
    pool[k] = concentrate(table, covered, std::move(pool[k].coef), engine);
  });
}

void keep_best(Pool& pool, std::size_t count) {
  constexpr double kSameCost = 1e-10;
  std::vector<std::pair<double, std::size_t>> order(pool.size());
  for (std::size_t k = 0; k < pool.size(); ++k) {
    order[k] = {pool[k].cost, k};
  }
  std::sort(order.begin(), order.end());
  Pool best;
  best.reserve(std::min(count, pool.size()));
  for (std::size_t k = 0; k < order.size() && best.size() < count; ++k) {
    if (best.empty() || order[k].first > best.back().cost * (1 + kSameCost)) {
      best.push_back(std::move(pool[order[k].second]));
    }
  }
  pool = std::move(best);
}

void append(Pool& pool, Pool more) {
  pool.insert(pool.end(), std::make_move_iterator(more.begin()),
              std::make_move_iterator(more.end()));
}

}  // namespace trimreg
