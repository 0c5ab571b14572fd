#include "certify/box_bound.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "trimmed/distinct_rows.h"

namespace trimreg {

BoxRows::BoxRows(const Frame& frame, FrameBox& box, const Cell& cell)
    : frame_(frame),
      kernels_(*frame.goal().engine().kernels().boxes),
      box_(box),
      cell_(cell),
      criterion_(frame.goal().criterion()),
      order_(box.middle.size() - 1),
      scratch_(2 * padded(cell.rows.view().rows)) {
  // Widening the box by this share of its distance takes in the rounding of its residuals.
  constexpr double kRounding = 1e-14;
  const TableView table = cell.rows.view();
  double farthest = 0;
  for (std::size_t j = 0; j < order_; ++j) {
    farthest = std::max(farthest, std::fabs(box.middle[j]));
  }
  PerAxis<const double*> columns;
  for (std::size_t j = 0, k = 0; j <= order_; ++j) {
    columns[j] = table.column(j);
    halves_[j] = box.halves[j] + kRounding * (j < order_ ? farthest : box.middle[j]);
    lowest_[j] = 0;
    open_[j] = {-1, 1};
    if (j != box.fixed) {
      free_halves_[k++] = box.halves[j];
    }
  }
  PerAxis<double> middle;
  std::copy(box.middle.begin(), box.middle.end(), middle.data());
  double* centre = scratch_.data();
  double* reach = centre + padded(table.rows);
  rows_ = {centre, reach, table.weights, table.rows};
  if (cell.grid > 0) {
    for (std::size_t j = 0; j <= order_; ++j) {
      rows_.blur_unit += frame.radii(cell.grid)[j] * (std::fabs(box.middle[j]) + box.halves[j]);
    }
    rows_.blur = columns[order_ + 1] = table.column(order_ + 1);
    middle[order_ + 1] = 0;
    halves_[order_ + 1] = rows_.blur_unit;
  }
  kernels_.intervals({columns.data(), table.predictors + 1}, table.rows, middle.data(),
                     halves_.data(), slop(), centre, reach);
}

bool BoxRows::is_too_coarse() const {
  return std::accumulate(box_.halves.begin(), box_.halves.end(), 0.0) <
         rows_.blur_unit * (cell_.grid > 1 ? 2 : 1);
}

// Narrows a band that holds the level at which the rows' ends reach the needed weight.
BoxRows::Level BoxRows::find_level(Intervals rows, double end, Threshold band, double guess,
                                   double needed) const {
  constexpr int kMostPasses = 5;
  constexpr double kCloseShare = 0.01;
  const double total =
      cell_.weight * static_cast<double>(rows.rows) / static_cast<double>(rows_.rows);
  const double close = std::max(kCloseShare * total, total / static_cast<double>(rows.rows));
  // Only one side of the answer is a bound, so aim for that side.
  const double aim = needed + (end == kNearEnd ? -close : close) / 2;
  Level level{band, 0, total};
  bool high_known = false;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    if (!(guess > level.band.low && guess < level.band.high)) {
      guess = (level.band.low + level.band.high) / 2;
    }
    const double weight = kernels_.weight_within(rows, end, guess);
    const bool enough = weight >= needed;
    (enough ? level.band.high : level.band.low) = guess;
    (enough ? level.high_weight : level.low_weight) = weight;
    if (std::fabs(weight - aim) <= close / 2) {
      break;
    }
    high_known = high_known || enough;
    const double ahead =
        high_known ? (aim - level.low_weight) / (level.high_weight - level.low_weight) : 0;
    guess = high_known ? level.band.low +
                             (level.band.high - level.band.low) * std::clamp(ahead, 0.05, 0.95)
                       : band.low + (guess - band.low) * std::min(aim / weight, 4.0);
  }
  return level;
}

// A row's typical change at a corner, over its reach, if its entries are normal.
double BoxRows::spread() const {
  constexpr double kSpread = 1.05;
  double sum = 0;
  double squares = 0;
  for (std::size_t k = 0; k < order_; ++k) {
    sum += free_halves_[k];
    squares += free_halves_[k] * free_halves_[k];
  }
  return std::min(0.9, kSpread * std::sqrt(squares) / sum);
}

void BoxRows::add_terms(bool predictors, Terms terms, Threshold band, Quadratic& sum) const {
  constexpr std::size_t kPiece = 1 << 15;
  const std::size_t skipped = predictors ? order_ : box_.fixed;
  PerAxis<const double*> columns;
  for (std::size_t begin = 0; begin < rows_.rows; begin += kPiece) {
    if (begin > 0) {
      frame_.goal().engine().checkpoint();
    }
    for (std::size_t k = 0; k < order_; ++k) {
      columns[k] = cell_.rows.view().column(k + (k >= skipped ? 1 : 0)) + begin;
    }
    const Intervals piece{rows_.centre + begin,
                          rows_.reach + begin,
                          rows_.weights != nullptr ? rows_.weights + begin : nullptr,
                          std::min(kPiece, rows_.rows - begin),
                          rows_.blur != nullptr ? rows_.blur + begin : nullptr,
                          rows_.blur_unit};
    kernels_.add_terms({columns.data(), order_}, piece, terms, band, spread(), sum.data());
  }
}

Quadratic BoxRows::inside_cost() const {
  Quadratic cost = cell_.inside;
  if (!cell_.anchor.empty()) {
    PerAxis<double> step;
    for (std::size_t k = 0; k < order_; ++k) {
      const std::size_t j = k + (k >= box_.fixed ? 1 : 0);
      step[k] = box_.middle[j] - cell_.anchor[j];
    }
    cost.move_origin(step.data());
  }
  return cost;
}

// A bound on the cost, from one on its numerator.
double BoxRows::from_frame(double value) const {
  return value * frame_.cost_unit() / frame_.goal().loss(box_.highest_s());
}

// For any level t, the cost is at least the sum of min(loss, t), less t times the trimmed weight.
double BoxRows::parabola_bound(double cutoff) {
  constexpr std::size_t kSampleRows = 2048;
  constexpr double kFallOfSquares = 0.55;  // of the fall in the typical residual
  constexpr double kFallOfSizes = 0.2;
  const Goal& goal = frame_.goal();
  Intervals sample = rows_;
  sample.rows = rows_.rows > 4 * kSampleRows && rows_.weights == nullptr ? kSampleRows : rows_.rows;
  const double share = static_cast<double>(sample.rows) / static_cast<double>(rows_.rows);
  const double needed = (cell_.needed - goal.weight_slack()) * share;
  const Level found = find_level(sample, kMiddle, box_.band, box_.level, needed);
  box_.level =
      needed - found.low_weight < found.high_weight - needed ? found.band.low : found.band.high;

  Quadratic sum = inside_cost();
  const bool squares = criterion_ == Criterion::kLts;
  const EndSums within = kernels_.tally_within(rows_, kMiddle, box_.level);
  nearest_cost_ = sum.constant() + (squares ? within.squares : within.sizes);
  missing_weight_ = cell_.needed - within.weight;

  // The bound must be closest where the cost is near the cutoff, and the level is lower there.
  const double target = cutoff / frame_.cost_unit();
  const double fall = target * goal.loss(box_.middle.back()) /
                      (nearest_cost_ + missing_weight_ * goal.loss(box_.level));
  const double lowered = box_.level * (1 - (squares ? kFallOfSquares : kFallOfSizes) *
                                               (1 - (squares ? std::sqrt(fall) : fall)));
  const double level = fall > 0 && fall < 1 ? std::max(lowered, box_.band.low) : box_.level;
  add_terms(false, squares ? Terms::kBelowSquares : Terms::kBelowSizes, {0, level}, sum);
  sum.constant() += cell_.needed * goal.loss(level);

  // The cost is a ratio. It reaches the cutoff where its numerator reaches cutoff * loss(s).
  if (box_.fixed == order_) {
    return from_frame(sum.bound_on_box(free_halves_.data(), target, lowest_.data(), open_.data()));
  }
  const double s = box_.middle.back();
  sum.constant() -= target * goal.loss(s);
  sum.gradient(order_ - 1) -= target * (squares ? 2 * s : 1);
  sum.curvature(order_ - 1, order_ - 1) -= squares ? target : 0;
  const double margin = sum.bound_on_box(free_halves_.data(), 0, lowest_.data(), open_.data());
  return margin >= 0 ? cutoff : from_frame(margin + target * goal.loss(box_.lowest_s()));
}

// Rows with equal predictors move together, so only those within twice the largest residual of each
// other can be covered at once. This is the most weight that each such group could give.
double BoxRows::weight_of_best_windows(double largest) const {
  const TableView table = cell_.rows.view();
  const double* y = table.column(order_);
  const double width = 2 * (largest + frame_.slop());
  const auto weight = [&](std::size_t i) {
    return std::fabs(rows_.centre[i]) - rows_.reach[i] <= box_.band.high ? table.weight(i) : 0;
  };
  double total = 0;
  for (std::size_t i = 0; i < table.rows;) {
    std::size_t first = i;
    double window = 0;
    double best = 0;
    do {
      for (window += weight(i); y[i] - y[first] > width; ++first) {
        window -= weight(first);
      }
      best = std::max(best, window);
      ++i;
    } while (i < table.rows && y[i] >= y[i - 1] && equal_predictors(table, i - 1, i));
    total += best;
  }
  return total;
}

// The parabolas' bound again, with every row at its near end, which is better for huge boxes and is
// all there is to LMS.
double BoxRows::interval_bound(double cutoff) {
  const Goal& goal = frame_.goal();
  Threshold& band = box_.band;
  const double needed = cell_.needed - goal.weight_slack();
  if (band.low >= band.high || kernels_.weight_within(rows_, kNearEnd, band.high) < needed) {
    return cutoff;
  }
  if (frame_.has_groups() && !is_coarse() &&
      weight_of_best_windows(goal.largest_size(cutoff / frame_.cost_unit())) < needed) {
    return cutoff;
  }
  const double guess = band.low + (std::min(box_.level, band.high) - band.low) / 3;
  band.low = find_level(rows_, kNearEnd, band, guess, needed).band.low;
  if (criterion_ == Criterion::kLms) {
    return from_frame(goal.loss(band.low));
  }
  const EndSums near = kernels_.tally_within(rows_, kNearEnd, band.low);
  const double sum = criterion_ == Criterion::kLts ? near.squares : near.sizes;
  return from_frame(sum + (cell_.needed - near.weight) * goal.loss(band.low));
}

bool BoxRows::may_cover_one(TableView rows) const {
  for (std::size_t i = 0; i < rows.rows; ++i) {
    double centre = 0;
    double reach = slop();
    for (std::size_t j = 0; j <= order_; ++j) {
      centre += rows.column(j)[i] * box_.middle[j];
      reach += std::fabs(rows.column(j)[i]) * halves_[j];
    }
    if (std::fabs(centre) - reach <= box_.band.high) {
      return true;
    }
  }
  return false;
}

double BoxRows::bound(double cutoff) {
  const Goal& goal = frame_.goal();
  Threshold& band = box_.band;
  band.high =
      std::min(band.high, goal.largest_size(cutoff / frame_.cost_unit()) * box_.highest_s());
  double bound =
      criterion_ == Criterion::kLms || band.low >= band.high ? 0 : parabola_bound(cutoff);
  if (!(bound >= cutoff)) {
    bound = std::fmax(bound, interval_bound(cutoff));
  }
  if (bound < cutoff && criterion_ != Criterion::kLms) {
    const double guess = 2 * box_.level - band.low;
    band.high =
        find_level(rows_, kFarEnd, band, guess, cell_.needed - goal.weight_slack()).band.high;
  }
  const auto reached = [this](const Table& rows) { return may_cover_one(rows.view()); };
  return bound < cutoff && std::all_of(frame_.required().begin(), frame_.required().end(), reached)
             ? bound
             : cutoff;
}

bool BoxRows::middle_beats(double cost) const {
  const Goal& goal = frame_.goal();
  const double target = cost / frame_.cost_unit() * goal.loss(box_.middle.back());
  if (criterion_ == Criterion::kLms) {
    return kernels_.weight_within(rows_, kMiddle, std::sqrt(target)) >=
           cell_.needed - goal.weight_slack();
  }
  const double last = missing_weight_ > 0 ? box_.band.high : box_.band.low;
  return nearest_cost_ + missing_weight_ * goal.loss(last) < target;
}

}  // namespace trimreg
