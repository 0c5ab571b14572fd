#include "certify/box_bound.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "certify/proof_rows.h"
#include "linalg/decompositions.h"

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
  PerAxis<double> halves;
  for (std::size_t j = 0, k = 0; j <= order_; ++j) {
    columns[j] = table.column(j);
    halves[j] = box.halves[j] + kRounding * (j < order_ ? farthest : box.middle[j]);
    lowest_[j] = 0;
    if (j != box.fixed) {
      free_halves_[k++] = box.halves[j];
    }
  }
  PerAxis<double> middle;
  std::copy(box.middle.begin(), box.middle.end(), middle.data());
  double* centre = scratch_.data();
  double* reach = centre + padded(table.rows);
  rows_ = {centre, reach, table.weights, table.rows};
  if (table.predictors > order_) {
    for (std::size_t j = 0; j <= order_; ++j) {
      rows_.blur_unit += frame.radii()[j] * (std::fabs(box.middle[j]) + box.halves[j]);
    }
    rows_.blur = columns[order_ + 1] = table.column(order_ + 1);
    middle[order_ + 1] = 0;
    halves[order_ + 1] = rows_.blur_unit;
  }
  kernels_.intervals({columns.data(), table.predictors + 1}, table.rows, middle.data(),
                     halves.data(), frame.slop() * box.highest_s() + 1e-60, centre, reach);
}

bool BoxRows::is_too_coarse() const {
  return std::accumulate(box_.halves.begin(), box_.halves.end(), 0.0) < rows_.blur_unit;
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
  constexpr double kSpread = 1.15;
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
  const Goal& goal = frame_.goal();
  Intervals sample = rows_;
  sample.rows = rows_.rows > 4 * kSampleRows && rows_.weights == nullptr ? kSampleRows : rows_.rows;
  const double share = static_cast<double>(sample.rows) / static_cast<double>(rows_.rows);
  const double needed = (cell_.needed - goal.weight_slack()) * share;
  const Level found = find_level(sample, kMiddle, box_.band, box_.level, needed);
  box_.level =
      needed - found.low_weight < found.high_weight - needed ? found.band.low : found.band.high;
  const double level = box_.level;

  Quadratic sum = inside_cost();
  inside_at_middle_ = sum.constant();
  const bool squares = criterion_ == Criterion::kLts;
  add_terms(false, squares ? Terms::kBelowSquares : Terms::kBelowSizes, {0, level}, sum);
  sum.constant() += cell_.needed * goal.loss(level);

  // The cost is a ratio. It reaches the cutoff where its numerator reaches cutoff * loss(s).
  const double target = cutoff / frame_.cost_unit();
  if (box_.fixed == order_) {
    return from_frame(sum.bound_on_box(free_halves_.data(), target, lowest_.data()));
  }
  const double s = box_.middle.back();
  sum.constant() -= target * goal.loss(s);
  sum.gradient(order_ - 1) -= target * (squares ? 2 * s : 1);
  sum.curvature(order_ - 1, order_ - 1) -= squares ? target : 0;
  const double margin = sum.bound_on_box(free_halves_.data(), 0, lowest_.data());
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
  return std::min(bound, cutoff);
}

bool BoxRows::middle_beats(double cost) const {
  const Goal& goal = frame_.goal();
  const double target = cost / frame_.cost_unit() * goal.loss(box_.middle.back());
  if (criterion_ == Criterion::kLms) {
    return kernels_.weight_within(rows_, kMiddle, std::sqrt(target)) >=
           cell_.needed - goal.weight_slack();
  }
  const EndSums within = kernels_.tally_within(rows_, kMiddle, box_.level);
  const double missing = cell_.needed - within.weight;
  return inside_at_middle_ + (criterion_ == Criterion::kLts ? within.squares : within.sizes) +
             missing * goal.loss(missing > 0 ? box_.band.high : box_.band.low) <
         target;
}

// An LTA row stays open while its residual can change sign.
bool BoxRows::is_open(std::size_t row) const {
  const double size = std::fabs(rows_.centre[row]);
  const double reach = rows_.reach[row];
  const int undecided = static_cast<int>(size + reach > box_.band.low) |
                        static_cast<int>(criterion_ == Criterion::kLta && size <= reach);
  return (undecided & static_cast<int>(size - reach <= box_.band.high)) != 0;
}

std::optional<std::size_t> BoxRows::widest_coordinate() const {
  constexpr std::size_t kSampleRows = 32;
  constexpr double kFavourS = 1.6;  // s also scales the cutoff
  constexpr double kNarrowest = 1e-13;
  constexpr double kLeastS = 1e-55;
  const TableView table = cell_.rows.view();
  // Each row has one vote, which it shares among the coordinates by their part in its reach.
  // A row that hardly moves is open only because the threshold does, and has less say.
  const double small_reach = (box_.band.high - box_.band.low) / 4;
  PerAxis<double> votes;
  std::fill_n(votes.data(), order_ + 1, 0);
  std::size_t voters = 0;
  const std::size_t step = frame_.has_groups() ? rows_.rows / kSampleRows + 1 : 1;
  for (std::size_t i = 0; i < rows_.rows && voters < kSampleRows; i += step) {
    if (is_open(i)) {
      ++voters;
      const double share = 1 / std::max(rows_.reach[i], small_reach);
      for (std::size_t j = 0; j <= order_; ++j) {
        votes[j] += share * std::fabs(table.column(j)[i]);
      }
    }
  }
  double farthest = 0;
  double total = 0;
  double cast = 1e-100;
  for (std::size_t j = 0; j <= order_; ++j) {
    farthest = std::max(farthest, j < order_ ? std::fabs(box_.middle[j]) : 0);
    total += box_.halves[j];
    cast += votes[j] * box_.halves[j];
  }
  const double floor = std::max(kNarrowest * farthest, frame_.slop() * box_.highest_s() / 16);
  const double floor_of_s = std::max(kNarrowest * box_.middle.back(), kLeastS);
  // The inside rows, and any that no voter resembles, need every coordinate to shrink in the end.
  const double even_share = cast / total / 2;
  std::optional<std::size_t> widest;
  double most = 0;
  for (std::size_t j = 0; j <= order_; ++j) {
    const double width = box_.halves[j] * (votes[j] + even_share) * (j < order_ ? 1 : kFavourS);
    if (width > most && box_.halves[j] > (j < order_ ? floor : floor_of_s)) {
      most = width;
      widest = j;
    }
  }
  return widest;
}

std::size_t BoxRows::open_count() const {
  Intervals rows = rows_;
  rows.weights = nullptr;
  const double inside = kernels_.weight_within(rows, kFarEnd, box_.band.low);
  const double crossing =
      criterion_ == Criterion::kLta ? kernels_.weight_within(rows, kNearEnd, 0) : 0;
  return static_cast<std::size_t>(kernels_.weight_within(rows, kNearEnd, box_.band.high) - inside +
                                  std::min(inside, crossing));
}

bool BoxRows::too_few_rows() const {
  if (criterion_ == Criterion::kLts || is_coarse() || rows_.rows > 64 * order_) {
    return false;
  }
  Intervals rows = rows_;
  rows.weights = nullptr;
  const auto crossing = static_cast<std::size_t>(kernels_.weight_within(rows, kNearEnd, 0));
  return criterion_ == Criterion::kLta ? crossing < order_ : crossing + open_count() <= order_;
}

bool BoxRows::rank_in_doubt() const {
  Quadratic sum = cell_.spread;
  // An optimum rests on its covered rows (LTS), those it passes through (LTA) or its farthest
  // (LMS).
  const Threshold resting{criterion_ == Criterion::kLms ? box_.band.low : -1,
                          criterion_ == Criterion::kLta ? 0 : box_.band.high};
  add_terms(true, Terms::kSpreadOfOpen, resting, sum);
  double trace = 0;
  for (std::size_t j = 0; j < order_; ++j) {
    trace += sum.curvature(j, j);
  }
  for (std::size_t j = 0; j < order_; ++j) {
    sum.curvature(j, j) -= 1e-10 * trace;
  }
  return !cholesky_factor(sum.packed(), order_, 0);
}

std::shared_ptr<const Cell> BoxRows::narrowed() const {
  const TableView table = cell_.rows.view();
  RowList open(rows_.rows + 1);
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows_.rows; ++i) {
    open[count] = i;
    count += static_cast<std::size_t>(is_open(i));
  }
  open.resize(count);
  Cell cell{Table(table, open), cell_.needed,  static_cast<double>(count),
            box_.middle,        inside_cost(), cell_.spread};
  std::fill(cell.rows.response() + count, cell.rows.response() + padded(count), 0);
  cell.needed -= kernels_.weight_within(rows_, kFarEnd, box_.band.low);
  if (table.weights != nullptr) {
    cell.weight = std::accumulate(cell.rows.weights(), cell.rows.weights() + count, 0.0);
  }
  if (criterion_ == Criterion::kLta) {
    for (const std::size_t i : open) {
      const bool inside = std::fabs(rows_.centre[i]) + rows_.reach[i] <= box_.band.low;
      cell.needed += inside ? (table.weights != nullptr ? table.weights[i] : 1) : 0;
    }
    add_terms(false, Terms::kInsideSizes, box_.band, cell.inside);
  } else if (criterion_ == Criterion::kLts) {
    add_terms(false, Terms::kInsideSquares, box_.band, cell.inside);
    if (box_.fixed == order_) {
      cell.spread = cell.inside;
    } else {
      add_terms(true, Terms::kInsideSquares, box_.band, cell.spread);
    }
  }
  return std::make_shared<const Cell>(std::move(cell));
}

RowSides BoxRows::sides() const {
  RowSides sides;
  for (std::size_t i = 0; i < rows_.rows; ++i) {
    const double centre = rows_.centre[i];
    const double reach = rows_.reach[i];
    if (criterion_ == Criterion::kLta ? std::fabs(centre) <= reach : is_open(i)) {
      sides.open.push_back({i, centre + reach >= box_.band.low, centre - reach <= -box_.band.low});
    } else if (criterion_ == Criterion::kLts && std::fabs(centre) + reach <= box_.band.low) {
      sides.inside.push_back(i);
    }
  }
  std::stable_sort(sides.open.begin(), sides.open.end(), [&](const OpenRow& a, const OpenRow& b) {
    return std::fabs(rows_.centre[a.row]) > std::fabs(rows_.centre[b.row]);
  });
  return sides;
}

}  // namespace trimreg
