#include "fast/pool.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "fast/sample.h"
#include "kernels/selection.h"
#include "linalg/decompositions.h"

namespace trimreg {
namespace {

constexpr std::size_t kMostLanes = 8;

using Ranked = std::pair<double, std::size_t>;  // cost and position

// One entry for each cost, to ten digits or so. Hashing is far quicker here than sorting.
std::vector<Ranked> distinct_costs(const Vector& costs) {
  constexpr unsigned kIgnoredBits = 20;
  const auto key_of = [](double cost) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &cost, sizeof bits);
    return bits >> kIgnoredBits;
  };
  std::size_t slots = 16;
  while (slots < 4 * costs.size()) {
    slots *= 2;
  }
  std::vector<std::uint32_t> table(slots);  // positions in `distinct`, from 1
  std::vector<Ranked> distinct;
  distinct.reserve(costs.size());
  for (std::size_t k = 0; k < costs.size(); ++k) {
    const std::uint64_t key = key_of(costs[k]);
    std::size_t slot = (key ^ (key >> 16U)) & (slots - 1);
    while (table[slot] != 0 && key_of(distinct[table[slot] - 1].first) != key) {
      slot = (slot + 1) & (slots - 1);
    }
    if (table[slot] == 0) {
      distinct.emplace_back(costs[k], k);
      table[slot] = static_cast<std::uint32_t>(distinct.size());
    }
  }
  return distinct;
}

// The inverse of the predictors' cross-products. A row far beyond the others counts for less, or it
// would hide their spread.
Table shared_metric(TableView table, Engine& engine) {
  constexpr double kFar = 100;  // in squared lengths
  constexpr double kLeastPivot = 1e-11;
  const std::size_t p = table.predictors;
  Buffer weights(padded(table.rows));
  std::fill_n(weights.data(), padded(table.rows), 0);
  for (std::size_t j = 0; j < p; ++j) {
    for (std::size_t i = 0; i < table.rows; ++i) {
      weights[i] += table.column(j)[i] * table.column(j)[i];
    }
  }
  const double far = kFar * std::max(low_median({weights.data(), table.rows}, engine), 1.0);
  for (std::size_t i = 0; i < table.rows; ++i) {
    weights[i] = table.weight(i) * far / std::max(weights[i], far);
  }
  table.weights = weights.data();
  // Any finite column serves as the residuals, whose sums are not used.
  const Matrix factor = semidefinite_factor(
      cross_products(table, table.column(0), kAnyFinite, engine), p, kLeastPivot);
  const Matrix inverse = invert_factor(factor);
  Table metric(p, p);
  for (std::size_t j = 0; j < p; ++j) {
    Vector row(p);
    for (std::size_t k = j; k < p; ++k) {
      row[k] = factor(k, k) > 0 ? inverse(j, k) : 0;
    }
    std::copy_n(multiply(inverse, row.data()).begin(), p, metric.column(j));
  }
  return metric;
}

}  // namespace

// Packs each vector's worth of fits into lanes, runs kernel(first fit, coefs, costs), and unpacks.
template <class Kernel>
void Pool::for_each_vector(double work_per_fit, Engine& engine, const Kernel& kernel) {
  const std::size_t p = predictors_;
  const std::size_t width = engine.kernels().width;
  const auto task = [&](std::size_t index) {
    const std::size_t first = index * width;
    const std::size_t used = std::min(width, size() - first);
    Buffer lanes((p + 1) * width);
    double* costs = lanes.data() + p * width;
    for (std::size_t k = 0; k < width; ++k) {
      const std::size_t fit = first + std::min(k, used - 1);
      costs[k] = costs_[fit];
      for (std::size_t j = 0; j < p; ++j) {
        lanes[j * width + k] = coefs_[fit * p + j];
      }
    }
    kernel(first, lanes.data(), costs);
    for (std::size_t k = 0; k < used; ++k) {
      costs_[first + k] = costs[k];
      for (std::size_t j = 0; j < p; ++j) {
        coefs_[(first + k) * p + j] = lanes[j * width + k];
      }
    }
  };
  engine.for_each((size() + width - 1) / width, work_per_fit * kMostLanes, task);
}

Pool Pool::elemental(TableView table, std::size_t first, std::size_t count, Random random,
                     Engine& engine) {
  const std::size_t p = table.predictors;
  if (table.weights != nullptr) {
    const Table drawn = rows_to_draw(table, random.stream(~first), engine);
    return elemental(drawn.view(), first, count, random, engine);
  }
  Pool pool(p);
  pool.coefs_.resize(count * p);
  pool.costs_.resize(count, kInfinity);
  pool.for_each_vector(static_cast<double>(p * p * (2 * p + 20)), engine,
                       [&](std::size_t at, double* coefs, double* /*costs*/) {
                         std::array<Random, kMostLanes> streams;
                         for (std::size_t k = 0; k < kMostLanes; ++k) {
                           streams[k] = random.stream(first + at + k);
                         }
                         engine.kernels().elemental_fits(table, streams.data(), coefs, engine);
                       });
  return pool;
}

Candidate Pool::at(std::size_t k) const {
  const double* coef = coefs_.data() + k * predictors_;
  return {Vector(coef, coef + predictors_), costs_[k]};
}

Candidate Pool::best() const {
  return at(
      static_cast<std::size_t>(std::min_element(costs_.begin(), costs_.end()) - costs_.begin()));
}

void Pool::add(const Candidate& fit) {
  coefs_.insert(coefs_.end(), fit.coef.begin(), fit.coef.end());
  costs_.push_back(fit.cost);
}

void Pool::add(const Pool& more) {
  coefs_.insert(coefs_.end(), more.coefs_.begin(), more.coefs_.end());
  costs_.insert(costs_.end(), more.costs_.begin(), more.costs_.end());
}

void Pool::keep_best(std::size_t count) {
  std::vector<Ranked> ranked = distinct_costs(costs_);
  if (count < ranked.size()) {
    const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(count);
    std::nth_element(ranked.begin(), end, ranked.end());
    ranked.erase(end, ranked.end());
  }
  Vector coefs(ranked.size() * predictors_);
  costs_.resize(ranked.size());
  for (std::size_t k = 0; k < ranked.size(); ++k) {
    costs_[k] = ranked[k].first;
    std::copy_n(coefs_.data() + ranked[k].second * predictors_, predictors_,
                coefs.data() + k * predictors_);
  }
  coefs_ = std::move(coefs);
}

void Pool::drop_repeats() {
  // For a moment, a mix of each fit's significands and exponents stands in for its cost.
  for (std::size_t k = 0; k < size(); ++k) {
    costs_[k] = 0;
    for (std::size_t j = 0; j < predictors_; ++j) {
      int exponent = 0;
      const double significand = std::frexp(coefs_[k * predictors_ + j], &exponent);
      costs_[k] = 1.7320508075688772 * costs_[k] + significand + 0.0314159265358979 * exponent;
    }
  }
  keep_best(size());
  std::fill(costs_.begin(), costs_.end(), kInfinity);
}

void Pool::step(TableView table, LaneSteps plan, Engine& engine) {
  const Table metric = predictors_ >= kManyPredictors ? shared_metric(table, engine) : Table();
  plan.metric = metric.view();
  for_each_vector(plan.steps * step_work(table.rows, predictors_), engine,
                  [&](std::size_t /*at*/, double* coefs, double* costs) {
                    engine.kernels().concentrate_lanes(table, plan, coefs, costs, engine);
                  });
  allow_for_rounding({plan.criterion, plan.covered});
}

void Pool::allow_for_rounding(Trimming trimming) {
  for (std::size_t k = 0; k < size(); ++k) {
    costs_[k] = trimming.cautious(costs_[k], coefs_.data() + k * predictors_, predictors_);
  }
}

void Pool::converge(TableView table, Trimming trimming, Engine& engine) {
  engine.for_each(size(), 10 * step_work(table.rows, predictors_), [&](std::size_t k) {
    const Candidate fit = concentrate(table, trimming, at(k).coef, engine);
    std::copy(fit.coef.begin(), fit.coef.end(), coefs_.data() + k * predictors_);
    costs_[k] = fit.cost;
  });
  allow_for_rounding(trimming);
}

void Pool::evaluate(TableView table, Trimming trimming, Engine& engine) {
  engine.for_each(
      size(), static_cast<double>(8 * table.rows * (predictors_ + 4)),
      [&](std::size_t k) { costs_[k] = trimmed_cost(table, trimming, at(k).coef, engine); });
  allow_for_rounding(trimming);
}

}  // namespace trimreg
