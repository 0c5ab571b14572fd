#include "trimmed/concentrate.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "kernels/selection.h"
#include "trimmed/subset_fit.h"

namespace trimreg {
namespace {

// Moves cross-products to the residuals of a fit `step` away.
Vector shifted(Vector sums, const Vector& step) {
  const std::size_t p = step.size();
  double* gradient = sums.data() + packed_index(p, 0);
  double change = std::inner_product(step.begin(), step.end(), gradient, 0.0);
  for (std::size_t j = 0; j < p; ++j) {
    const double* row = sums.data() + packed_index(j, 0);
    double sum = row[j] * step[j];
    for (std::size_t k = 0; k < j; ++k) {
      sum += row[k] * step[k];
      gradient[k] -= row[k] * step[j];
    }
    gradient[j] -= sum;
  }
  change += std::inner_product(step.begin(), step.end(), gradient, 0.0);
  sums.back() -= change;
  return sums;
}

struct Move {
  Vector step;
  double cost_before = kInfinity;
  double cost_after = kInfinity;  // at most
  bool settled = true;            // the step is too small to matter
};

// Concentration on a table, on top of rows that are always covered and are given only by their
// cross-products. Near convergence only a thin band of rows around the threshold can change sides,
// so a large table hands that band to a smaller descent and then checks it with a full pass.
class Descent {
 public:
  Descent(TableView table, std::size_t covered, Vector fixed, Engine& engine)
      : table_(table),
        covered_(covered),
        fixed_(std::move(fixed)),
        engine_(engine),
        residuals_(padded(table.rows)) {}

  Move plain_step(const Vector& coef) {
    compute_residuals(table_, coef, residuals_.data(), engine_);
    return step_from_residuals(coef);
  }

  // The whole way from `start` to a fixed point.
  Move run(const Vector& start) {
    constexpr double kMostStretch = 4;
    Vector coef = start;
    Vector safe;  // where the last step would have ended unstretched
    Move total;
    double last_cost = kInfinity;
    double stretch = 1;
    for (bool first = true;; first = false) {
      engine_.checkpoint();
      compute_residuals(table_, coef, residuals_.data(), engine_);
      const std::optional<Move> banded = banded_step(coef);
      const Move move = banded ? *banded : step_from_residuals(coef);
      if (first) {
        total.cost_before = move.cost_before;
        total.settled = move.settled;
      }
      if (!safe.empty() && !(move.cost_before <= total.cost_after)) {
        coef = std::exchange(safe, {});
        stretch = 1;
        continue;
      }
      safe.clear();
      if (!(move.cost_before < last_cost)) {  // only rounding is left
        total.cost_after = move.cost_before;
        break;
      }
      last_cost = move.cost_before;
      total.cost_after = move.cost_after;
      add_scaled(coef, 1, move.step.data());
      if (move.settled) {
        break;
      }
      // Plain steps cover about a seventh of the way each, so go further while that pays.
      if (!banded && stretch > 1) {
        safe = coef;
        add_scaled(coef, stretch - 1, move.step.data());
      }
      stretch = std::min(2 * stretch, kMostStretch);
    }
    add_scaled(coef, -1, start.data());
    total.step = std::move(coef);
    return total;
  }

 private:
  [[nodiscard]] Vector with_fixed_rows(Vector sums, const Vector& coef) const {
    if (!fixed_.empty()) {
      add_scaled(sums, 1, shifted(fixed_, coef).data());
    }
    return sums;
  }

  Move step_from_residuals(const Vector& coef) {
    constexpr double kNegligibleGain = 1e-17;
    Move move{Vector(coef.size())};
    limit_ = cover_smallest(residuals_.data(), table_.rows, covered_, engine_, limit_);
    if (std::isinf(limit_)) {
      limit_ = 0;
      return move;
    }
    Vector sums = with_fixed_rows(cross_products(table_, residuals_.data(), limit_, engine_), coef);
    move.cost_before = sums.back();
    const double gain = engine_.kernels().solve(coef.size(), sums.data(), move.step.data());
    move.cost_after = std::max(move.cost_before - gain, 0.0);
    move.settled = !(gain > kNegligibleGain * move.cost_before);
    return move;
  }

  std::optional<Move> banded_step(const Vector& coef) {
    constexpr std::size_t kFewestRows = 768;
    constexpr std::size_t kBandShare = 8;
    const std::size_t n = table_.rows;
    const std::size_t p = table_.predictors;
    if (n < kFewestRows) {
      return std::nullopt;
    }
    const Values sizes{residuals_.data(), n, true};
    const std::size_t reach = n / (3 * kBandShare);
    const Bracket below =
        bracket_rank(sizes, covered_ > reach ? covered_ - reach : 1, reach, engine_, low_);
    const Bracket above = bracket_rank(sizes, std::min(n, covered_ + reach), reach, engine_, high_);
    if (above.high_count - below.low_count > n / 2) {
      return std::nullopt;
    }
    low_ = below.low;
    high_ = std::min(above.high, kAnyFinite);

    std::vector<std::size_t> offsets(chunk_count(n) + 1);
    for_each_chunk(n, 8, engine_, [&](const Chunk& chunk) {
      const Values part{sizes.data + chunk.begin, chunk.rows, true};
      offsets[chunk.index + 1] = engine_.kernels().count_at_most(part, high_) -
                                 engine_.kernels().count_at_most(part, low_);
    });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    if (below.low_count + offsets.back() < covered_) {
      return std::nullopt;
    }

    // The band's response is the residual, so its own fit starts at zero.
    Table band(offsets.back(), p);
    const Vector inner = sum_over_chunks(table_, engine_, [&](const Chunk& chunk, double* sums) {
      const TableView rows = chunk.of(table_);
      const double* residuals = sizes.data + chunk.begin;
      engine_.kernels().add_cross_products(rows, residuals, low_, sums);
      RowList members(offsets[chunk.index + 1] - offsets[chunk.index]);
      engine_.kernels().find_between({residuals, chunk.rows, true}, low_, high_, members.data());
      for (std::size_t j = 0; j <= p; ++j) {
        const double* from = j < p ? rows.column(j) : residuals;
        std::transform(members.begin(), members.end(), band.column(j) + offsets[chunk.index],
                       [from](std::size_t i) { return from[i]; });
      }
    });
    return Descent(band.view(), covered_ - below.low_count, with_fixed_rows(inner, coef), engine_)
        .run(Vector(p));
  }

  TableView table_;
  std::size_t covered_;
  Vector fixed_;
  Engine& engine_;
  Buffer residuals_;
  // The last threshold and band, as hints for the next.
  double limit_ = 0;
  double low_ = 0;
  double high_ = 0;
};

Candidate after(Vector coef, const Move& move) {
  add_scaled(coef, 1, move.step.data());
  return {std::move(coef), move.cost_after < kInfinity ? move.cost_after : kInfinity};
}

}  // namespace

double trimmed_cost(TableView table, std::size_t covered, const Vector& coef, Engine& engine) {
  Buffer residuals = residuals_of(table, coef, engine);
  const double limit = cover_smallest(residuals.data(), table.rows, covered, engine);
  table.predictors = 0;
  return std::isinf(limit) ? limit : cross_products(table, residuals.data(), limit, engine).back();
}

Candidate c_step(TableView table, std::size_t covered, Vector coef, Engine& engine) {
  const Move move = Descent(table, covered, {}, engine).plain_step(coef);
  return after(std::move(coef), move);
}

Candidate concentrate(TableView table, std::size_t covered, Vector coef, Engine& engine) {
  const Move move = Descent(table, covered, {}, engine).run(coef);
  return after(std::move(coef), move);
}

Candidate settle(TableView table, std::size_t covered, Candidate start, Engine& engine) {
  constexpr double kNegligibleGain = 1e-13;
  Candidate best{std::move(start.coef), kInfinity};
  for (Vector coef = best.coef;; coef = concentrate(table, covered, best.coef, engine).coef) {
    Buffer residuals = residuals_of(table, coef, engine);
    const double limit = cover_smallest(residuals.data(), table.rows, covered, engine);
    RowMask rows = rows_within(residuals.data(), table.rows, limit);
    const SubsetFit fit = fit_subset(table, rows, coef, engine);
    if (!(fit.rss < best.cost)) {
      return best;
    }
    best = {fit.coef, fit.rss};
    if (fit.rows == covered && fit.gain <= kNegligibleGain * fit.rss) {
      return best;
    }
    best.cost = trimmed_cost(table, covered, best.coef, engine);
  }
}

}  // namespace trimreg
