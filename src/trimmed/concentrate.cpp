#include "trimmed/concentrate.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "trimmed/cover.h"
#include "trimmed/subset_fit.h"
#include "trimmed/vertex_fits.h"

namespace trimreg {
namespace {

bool is_gain(double before, double after) { return after < before * (1 - 1e-13); }

// Concentration on a table. For LTS that is on top of `fixed`, the cross-products of rows that are
// always covered. Near convergence only a thin band of rows around the threshold can change sides,
// so a large table hands that band to a smaller descent and then checks it with a full pass.
class Descent {
 public:
  Descent(TableView table, Trimming trimming, Vector fixed, Engine& engine)
      : table_(table),
        trimming_(trimming),
        fixed_(std::move(fixed)),
        engine_(engine),
        residuals_(padded(table.rows)),
        sums_(table) {}

  Move plain_step(const Vector& coef) {
    compute_residuals(table_, coef, residuals_.data(), engine_);
    return step_from_residuals(coef);
  }

  // The whole way from `start` to a fixed point, or until a step would move a row beyond `radius`.
  Move run(const Vector& start, double radius = kInfinity) {
    constexpr double kMostStretch = 4;
    constexpr int kMostCrawls = 2000;
    int crawls = 0;
    Vector coef = start;
    Vector safe;  // where to go back to, if the last step went too far
    Move total;
    double last_cost = kInfinity;
    double stretch = 1;
    for (bool first = true;; first = false) {
      engine_.checkpoint();
      compute_residuals(table_, coef, residuals_.data(), engine_);
      std::optional<Move> banded = banded_step(coef);
      if (banded && trimming_.criterion != Criterion::kLts && !confirm(*banded, coef)) {
        banded.reset();
        compute_residuals(table_, coef, residuals_.data(), engine_);
      }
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
      // On an exact fit, rounding can lower the cost by a hair at every step, without end.
      crawls += static_cast<int>(move.cost_before > 0.999 * last_cost);
      if (!(move.cost_before < last_cost) || crawls > kMostCrawls) {  // only rounding is left
        total.cost_after = move.cost_before;
        break;
      }
      last_cost = move.cost_before;
      total.cost_after = move.cost_after;
      const double share = radius < kInfinity ? std::min(1.0, radius / longest(move.step)) : 1;
      add_scaled(coef, share, move.step.data());
      if (move.settled || share < 1) {
        break;
      }
      // Plain steps cover about a seventh of the way each, so go further while that pays.
      if (!banded && stretch > 1 && trimming_.criterion == Criterion::kLts) {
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

  // The largest change that a step makes in any residual.
  double longest(const Vector& step) {
    const Kernels& kernels = engine_.kernels();
    kernels.subtract_fit(table_, nullptr, step.data(), step.size(), residuals_.data());
    return std::fabs(residuals_[kernels.find_largest({residuals_.data(), table_.rows, true})]);
  }

  Move step_from_residuals(const Vector& coef) {
    const Cover cover = cover_nearest(table_, trimming_, residuals_.data(), engine_, limit_);
    limit_ = std::isinf(cover.limit) ? 0 : cover.limit;
    if (std::isinf(cover.limit)) {
      return {Vector(coef.size())};
    }
    return trimming_.criterion == Criterion::kLts ? least_squares_step(cover, coef)
                                                  : vertex_step(cover);
  }

  Move least_squares_step(const Cover& cover, const Vector& coef) {
    constexpr double kNegligibleGain = 1e-17;
    Move move{Vector(coef.size())};
    // With case weights the cover has weights of its own.
    Vector sums =
        with_fixed_rows(table_.weights == nullptr
                            ? sums_.within(cover.residuals, cover.limit, coef, engine_)
                            : cross_products(cover.table, cover.residuals, cover.limit, engine_),
                        coef);
    move.cost_before = sums.back();
    const double gain = engine_.kernels().solve(coef.size(), sums.data(), move.step.data());
    move.cost_after = std::max(move.cost_before - gain, 0.0);
    move.settled = !(gain > kNegligibleGain * move.cost_before);
    return move;
  }

  Move vertex_step(const Cover& cover) {
    const Criterion criterion = trimming_.criterion;
    const Table subset = residual_table(cover.table, cover.residuals, cover.rows(engine_));
    const TableView rows = subset.view();
    Move move{
        criterion == Criterion::kLta ? l1_fit(rows, engine_) : minimax_fit(rows, engine_).coef,
        cost_of(cover, criterion, engine_)};
    const Buffer left = residuals_of(rows, move.step, engine_);
    const double largest =
        std::fabs(left[engine_.kernels().find_largest({left.data(), rows.rows, true})]);
    move.cost_after = cost_of({rows, left.data(), largest, {}}, criterion, engine_);
    const bool finite = std::all_of(move.step.begin(), move.step.end(),
                                    [](double value) { return std::isfinite(value); });
    move.settled = !finite || !is_gain(move.cost_before, move.cost_after);
    if (!finite || !(move.cost_after <= move.cost_before)) {
      return {Vector(rows.predictors), move.cost_before, move.cost_before};
    }
    return move;
  }

  std::optional<Move> banded_step(const Vector& coef) {
    std::optional<BandRows> band =
        narrow_band(table_, trimming_, residuals_.data(), edges_, engine_);
    if (!band) {
      return std::nullopt;
    }
    Vector fixed;
    if (trimming_.criterion == Criterion::kLts) {
      fixed = with_fixed_rows(sums_.within(residuals_.data(), edges_.low, coef, engine_), coef);
    }
    // An LTA band takes no account of merged rows that change sign, so a level can run away in it.
    const double radius = trimming_.criterion == Criterion::kLta ? edges_.high / 2 : kInfinity;
    return Descent(band->table.view(), band->trimming, std::move(fixed), engine_)
        .run(Vector(coef.size()), radius);
  }

  // Only for LTS does a band's cost bound the table's. For the others, price the band's step on
  // every row, and shorten it until it gains.
  bool confirm(Move& move, const Vector& coef) {
    constexpr int kMostTries = 5;
    for (int tries = 0; tries < kMostTries && !move.settled; ++tries) {
      Vector moved = coef;
      add_scaled(moved, 1, move.step.data());
      compute_residuals(table_, moved, residuals_.data(), engine_);
      const Cover cover = cover_nearest(table_, trimming_, residuals_.data(), engine_, edges_.high);
      const double cost = cost_of(cover, trimming_.criterion, engine_);
      if (is_gain(move.cost_before, cost)) {
        move.cost_after = cost;
        return true;
      }
      add_scaled(move.step, -0.7, move.step.data());
    }
    if (move.settled) {
      move = {Vector(coef.size()), move.cost_before, move.cost_before};
    }
    return move.settled;
  }

  TableView table_;
  Trimming trimming_;
  Vector fixed_;
  Engine& engine_;
  Buffer residuals_;
  RunningSums sums_;
  // The last threshold and band, as hints for the next.
  double limit_ = 0;
  BandEdges edges_;
};

Candidate after(Vector coef, const Move& move) {
  add_scaled(coef, 1, move.step.data());
  return {std::move(coef), move.cost_after < kInfinity ? move.cost_after : kInfinity};
}

Candidate settle_squares(TableView table, Trimming trimming, Vector start, Engine& engine) {
  constexpr double kNegligibleGain = 1e-13;
  Candidate best{std::move(start), kInfinity};
  for (Vector coef = best.coef;; coef = concentrate(table, trimming, best.coef, engine).coef) {
    const SubsetFit fit = fit_covered(table, trimming, coef, engine);
    if (!(fit.rss < best.cost)) {
      return best;
    }
    best = {fit.coef, fit.rss};
    if (!fit.seated && fit.gain <= kNegligibleGain * fit.rss) {
      return best;
    }
    // On an exact fit, rounding could raise the cost, and the loop would never end.
    best.cost = std::min(fit.rss, trimmed_cost(table, trimming, best.coef, engine));
  }
}

Candidate settle_vertex(TableView table, Trimming trimming, Vector coef, Engine& engine) {
  Candidate best{coef, kInfinity};
  for (;;) {
    coef = concentrate(table, trimming, std::move(coef), engine).coef;
    Buffer residuals = residuals_of(table, coef, engine);
    const Cover cover = cover_nearest(table, trimming, residuals.data(), engine);
    const double cost = cost_of(cover, trimming.criterion, engine);
    if (!(cost <= best.cost)) {
      return best;
    }
    const bool gained = is_gain(best.cost, cost);
    best = {coef, cost};
    RowMask rows = rows_within(residuals.data(), table.rows, cover.limit);
    if (!gained || !seat_free_directions(table, rows, coef, engine)) {
      return best;
    }
  }
}

}  // namespace

double trimmed_cost(TableView table, Trimming trimming, const Vector& coef, Engine& engine) {
  Buffer residuals = residuals_of(table, coef, engine);
  return cost_of(cover_nearest(table, trimming, residuals.data(), engine), trimming.criterion,
                 engine);
}

Candidate c_step(TableView table, Trimming trimming, Vector coef, Engine& engine) {
  const Move move = Descent(table, trimming, {}, engine).plain_step(coef);
  return after(std::move(coef), move);
}

Candidate concentrate(TableView table, Trimming trimming, Vector coef, Engine& engine) {
  const Move move = Descent(table, trimming, {}, engine).run(coef);
  return after(std::move(coef), move);
}

Move c_step(const BandRows& band, Engine& engine) {
  const TableView rows = band.table.view();
  return Descent(rows, band.trimming, band.inner, engine).plain_step(Vector(rows.predictors));
}

Move concentrate(const BandRows& band, const Vector& start, Engine& engine) {
  const TableView rows = band.table.view();
  return Descent(rows, band.trimming, band.inner, engine).run(start);
}

Candidate settle(TableView table, Trimming trimming, Candidate start, Engine& engine) {
  return trimming.criterion == Criterion::kLts
             ? settle_squares(table, trimming, std::move(start.coef), engine)
             : settle_vertex(table, trimming, std::move(start.coef), engine);
}

}  // namespace trimreg
