#include "resistant/median_ball.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "trimmed/reweight.h"

namespace trimreg {
namespace {

constexpr std::size_t kCentres = 7;
constexpr std::array<std::size_t, 7> kDivisors{100, 40, 20, 10, 5, 3, 2};

struct Ball {
  std::size_t centre = 0;
  double squared_radius = 0;
  Vector coef;
  std::size_t place = 0;       // of balls that fit equally well, the first is taken
  std::size_t close_rows = 0;  // those whose squared residual is within the best median so far
};

class BallSearch {
 public:
  BallSearch(const Problem& problem, const PartFits& parts, Engine& engine)
      : problem_(problem), table_(problem.table()), parts_(parts), engine_(engine) {}

  // The balls are nested, so each row's cross-products are found once, for its shell.
  [[nodiscard]] std::vector<Ball> fit_around(std::size_t centre) const {
    const std::size_t n = table_.rows;
    const std::size_t p = table_.predictors;
    const Buffer distances = distances_from(centre);
    std::vector<Ball> balls;
    for (const std::size_t divisor : kDivisors) {
      const double radius = parts_.variable_scales().with_ties(
          nth_value({distances.data(), n, true}, std::min(n, p + 2 + n / divisor), engine_));
      if (balls.empty() || radius > balls.back().squared_radius) {
        balls.push_back({centre, radius, {}});
      }
    }
    Matrix shells(packed_size(p + 1), balls.size());
    RowList members;
    for (std::size_t begin = 0; begin < n; begin += Chunk::kRows) {
      engine_.checkpoint();
      const Chunk chunk{0, begin, std::min(Chunk::kRows, n - begin)};
      for (std::size_t k = 0; k < balls.size(); ++k) {
        members.resize(chunk.rows);
        members.resize(engine_.kernels().find_between({distances.data() + begin, chunk.rows},
                                                      k == 0 ? -1 : balls[k - 1].squared_radius,
                                                      balls[k].squared_radius, members.data()));
        const Table shell(chunk.of(table_), members);
        engine_.kernels().add_cross_products(shell.view(), shell.view().column(p), kAnyFinite,
                                             shells.column(k));
      }
    }
    Vector inside(shells.rows());
    for (std::size_t k = 0; k < balls.size(); ++k) {
      add_scaled(inside, 1, shells.column(k));
      balls[k].coef = parts_.fit(inside);
    }
    return balls;
  }

  // Drops the balls whose median square cannot be below `cost`, and puts the likeliest last. One
  // pass of counting serves them all, where each median would take a pass of its own.
  void screen(std::vector<Ball>& balls, double cost) const {
    const std::size_t p = table_.predictors;
    const double limit = std::min(std::sqrt(cost), kAnyFinite);
    std::vector<std::atomic<std::size_t>> counts(balls.size());
    for_each_chunk(table_.rows, 4 * (p + 1) * balls.size(), engine_, [&](const Chunk& chunk) {
      Buffer residuals(padded(chunk.rows));
      for (std::size_t k = 0; k < balls.size(); ++k) {
        compute_residuals(chunk.of(table_), balls[k].coef, residuals.data(), engine_);
        counts[k] += engine_.kernels().count_at_most({residuals.data(), chunk.rows, true}, limit);
      }
    });
    std::vector<Ball> hopeful;
    for (std::size_t k = 0; k < balls.size(); ++k) {
      balls[k].close_rows = counts[k];
      if (2 * balls[k].close_rows >= table_.rows) {
        hopeful.push_back(std::move(balls[k]));
      }
    }
    std::stable_sort(hopeful.begin(), hopeful.end(),
                     [](const Ball& a, const Ball& b) { return a.close_rows < b.close_rows; });
    balls = std::move(hopeful);
  }

  // The median square, or 0 if that is only rounding.
  [[nodiscard]] double cost_of(const Vector& coef) const {
    const double cost = median_square(table_, coef, engine_);
    const double half = static_cast<double>(table_.rows) / 2;
    const double cautious =
        Trimming{Criterion::kLms, half}.cautious(cost, coef.data(), coef.size());
    if (cautious > cost) {
      return cautious;
    }
    return is_rounding(std::sqrt(cost), rounding_near(problem_, half, coef, engine_)) ? 0 : cost;
  }

  // Gains the digits that cross-products lose.
  [[nodiscard]] Vector refine(const Ball& ball) const {
    return parts_.refit_nearest(ball.coef, distances_from(ball.centre).data(), ball.squared_radius);
  }

 private:
  [[nodiscard]] Buffer distances_from(std::size_t row) const {
    const Points points = parts_.variables();
    Vector centre(points.columns);
    for (std::size_t j = 0; j < points.columns; ++j) {
      centre[j] = points.column(j)[row];
    }
    Buffer distances = squared_distances(points, centre, parts_.variable_scales().spreads, engine_);
    parts_.leave_out_wild_rows(distances.data());
    return distances;
  }

  const Problem& problem_;
  TableView table_;
  const PartFits& parts_;
  Engine& engine_;
};

RowList draw_centres(std::size_t rows, const RowList& wild, Random random) {
  RowList centres = sample_rows(rows - wild.size(), kCentres, random);
  for (std::size_t& centre : centres) {
    for (auto row = wild.begin(); row != wild.end() && *row <= centre; ++row) {
      ++centre;
    }
  }
  return centres;
}

}  // namespace

std::optional<Vector> best_ball_fit(const Problem& problem, const PartFits& parts, double to_beat,
                                    Random random, Engine& engine) {
  constexpr double kRounding = 1e-7;  // of a ball that lacks a level
  const TableView table = problem.table();
  const BallSearch search(problem, parts, engine);
  const RowList centres = draw_centres(table.rows, parts.wild_rows(), random);
  std::vector<std::vector<Ball>> around(centres.size());
  const auto work = static_cast<double>(table.rows * (packed_size(table.predictors) + 100));
  engine.for_each(centres.size(), work,
                  [&](std::size_t k) { around[k] = search.fit_around(centres[k]); });
  std::vector<Ball> balls;
  for (std::vector<Ball>& nested : around) {
    for (Ball& ball : nested) {
      ball.place = balls.size();
      balls.push_back(std::move(ball));
    }
  }

  std::optional<Ball> best;
  double least = to_beat;
  search.screen(balls, least * (1 - kRounding));
  while (!balls.empty()) {
    Ball ball = std::move(balls.back());
    balls.pop_back();
    const double cost = search.cost_of(ball.coef);
    const bool earlier = best && ball.place < best->place;
    if (cost < least * (1 - kRounding) || (earlier && cost <= least * (1 + kRounding))) {
      least = cost;
      best = std::move(ball);
      if (least > 0) {
        search.screen(balls, least * (1 + kRounding));
      }
    }
  }
  if (!best) {
    return std::nullopt;
  }
  return search.refine(*best);
}

}  // namespace trimreg
