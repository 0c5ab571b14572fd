// The half of BoxRows that sorts rows into inside, open and outside, once the band is known.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "certify/box_bound.h"
#include "linalg/decompositions.h"

namespace trimreg {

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
  constexpr double kFavourS = 3;  // s also scales the cutoff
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
    const double width = box_.halves[j] * open_along(j).share() * (votes[j] + even_share) *
                         (j < order_ ? 1 : kFavourS);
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
            box_.middle,        inside_cost(), cell_.spread,
            cell_.grid};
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
