// Ties in which one level's effect moves, and the rest of the fit stays.

#include <algorithm>
#include <cmath>
#include <utility>

#include "fit/ties.h"
#include "kernels/selection.h"
#include "trimmed/cover.h"
#include "trimmed/subset_fit.h"

namespace trimreg {
namespace {

// A move of a level's effect that fits some of its rows exactly.
struct Seat {
  double shift = 0;
  double zeros = 0;           // the weight of those rows
  double off_median = 0;      // how far the level's median rows are from it
  double square = kInfinity;  // the least distance of those rows from the centre of the data
  std::size_t row = 0;        // one of them
};

double weight_of(TableView table, const RowList& rows) {
  double weight = 0;
  for (const std::size_t row : rows) {
    weight += table.weight(row);
  }
  return weight;
}

class LevelSlider {
 public:
  LevelSlider(const Problem& problem, Trimming trimming, const Vector& best, Tie tie,
              Engine& engine)
      : problem_(problem),
        table_(problem.table()),
        trimming_(trimming),
        tie_(tie),
        engine_(engine),
        residuals_(residuals_of(table_, best, engine)),
        scratch_(padded(table_.rows)) {
    edge_ = cover_after({}, 0).limit;
  }

  [[nodiscard]] const Buffer& residuals() const { return residuals_; }

  // Takes the level to the best of its seats that keep the cost. Returns whether it moved.
  bool slide(const RowList& members) {
    Seat best;
    for (const std::size_t row : members) {
      best.zeros += std::fabs(residuals_[row]) <= tie_.zero ? table_.weight(row) : 0;
    }
    if (tie_.exact && 2 * best.zeros > weight_of(table_, members)) {
      return false;
    }
    best.off_median = kInfinity;
    const double spare = spare_loss();
    for (const Seat& seat : seats_of(members, best.zeros)) {
      if (is_better(seat, best) && (is_present(seat) || keeps_cost(members, seat.shift, spare))) {
        best = seat;
      }
    }
    if (best.shift == 0 || is_present(best)) {
      return false;
    }
    shift(members, best.shift, residuals_.data());
    return true;
  }

 private:
  // What a unit of the level's effect adds to a row of the table.
  [[nodiscard]] double rate(std::size_t row) const {
    const double* weights = problem_.data().weights;
    return weights != nullptr ? std::sqrt(weights[row]) / problem_.scaling().weight_unit : 1;
  }

  [[nodiscard]] bool is_present(const Seat& seat) const {
    return std::fabs(residuals_[seat.row]) <= tie_.zero;
  }

  void shift(const RowList& members, double by, double* residuals) const {
    for (const std::size_t row : members) {
      residuals[row] -= by * rate(row);
    }
  }

  // Seats come in rising order, so the lowest of equals wins.
  [[nodiscard]] bool is_better(const Seat& a, const Seat& b) const {
    if (std::fabs(a.zeros - b.zeros) > 1e-12 * b.zeros) {
      return a.zeros > b.zeros;
    }
    if (std::fabs(a.off_median - b.off_median) > 4 * tie_.zero) {
      return a.off_median < b.off_median;
    }
    return a.square < b.square * (1 - 1e-7);
  }

  // Of a large level, only those next to the present fit and the fullest.
  [[nodiscard]] std::vector<Seat> seats_of(const RowList& members, double least_zeros) const {
    constexpr std::ptrdiff_t kNearest = 8;
    constexpr std::ptrdiff_t kFullest = 16;
    std::vector<std::pair<double, std::size_t>> order;
    const double half = weight_of(table_, members) / 2;
    for (const std::size_t row : members) {
      order.emplace_back(residuals_[row] / rate(row), row);
    }
    std::sort(order.begin(), order.end());
    std::vector<Seat> seats;
    double below = 0;
    double low = 0;
    double high = 0;
    for (const auto& [value, row] : order) {
      if (seats.empty() || (value - seats.back().shift) * rate(row) > tie_.zero) {
        seats.push_back({value, 0, 0, kInfinity, row});
      }
      seats.back().zeros += table_.weight(row);
      seats.back().square = std::min(seats.back().square, squared_distance(table_, row));
      low = below < half * (1 - 1e-12) ? value : low;
      high = below < half * (1 + 1e-12) ? value : high;
      below += table_.weight(row);
    }
    Vector sizes;
    for (const Seat& seat : seats) {
      sizes.push_back(-seat.zeros);
    }
    const auto last = sizes.begin() + std::min<std::ptrdiff_t>(kFullest, sizes.size() - 1);
    std::nth_element(sizes.begin(), last, sizes.end());
    const bool few = seats.size() <= kFullest;
    const auto here = std::find_if(seats.begin(), seats.end(),
                                   [this](const Seat& seat) { return seat.shift >= -tie_.zero; });
    std::vector<Seat> tried;
    for (auto seat = seats.begin(); seat != seats.end(); ++seat) {
      if (seat->zeros >= least_zeros * (1 - 1e-12) && std::fabs(seat->shift) <= kLongestMove &&
          (few || seat->zeros > -*last || std::abs(seat - here) <= kNearest)) {
        seat->off_median = std::max({low - seat->shift, seat->shift - high, 0.0});
        tried.push_back(*seat);
      }
    }
    return tried;
  }

  // The cost cannot stay unless the sum of these does, to within spare_loss().
  [[nodiscard]] double capped_loss(double residual) const {
    if (trimming_.criterion == Criterion::kLms) {
      return residual * residual > tie_.cost ? 1 : 0;
    }
    return trimming_.rescaled(1, std::min(std::fabs(residual), edge_));
  }

  double spare_loss() {
    if (trimming_.criterion != Criterion::kLms) {
      return 1e-6 * tie_.cost;
    }
    const Values sizes{residuals_.data(), table_.rows, true};
    return tally(sizes, table_.weights, std::sqrt(tie_.cost), engine_).weight - trimming_.enough();
  }

  bool keeps_cost(const RowList& members, double by, double spare) {
    if (tie_.exact) {
      return true;  // as the zeros do not get fewer
    }
    double rise = 0;
    for (const std::size_t row : members) {
      rise += table_.weight(row) *
              (capped_loss(residuals_[row] - by * rate(row)) - capped_loss(residuals_[row]));
    }
    return rise <= spare &&
           cost_of(cover_after(members, by), trimming_.criterion, engine_) <= tie_.cost;
  }

  Cover cover_after(const RowList& members, double by) {
    std::copy_n(residuals_.data(), padded(table_.rows), scratch_.data());
    shift(members, by, scratch_.data());
    return cover_nearest(table_, trimming_, scratch_.data(), engine_, edge_);
  }

  const Problem& problem_;
  TableView table_;
  Trimming trimming_;
  Tie tie_;
  Engine& engine_;
  Buffer residuals_;
  Buffer scratch_;
  double edge_ = 0;  // the largest covered residual
};

// The rows of each level that weighs at most `most`.
std::vector<RowList> members_of(const Factor& factor, TableView table, double most) {
  Vector sizes(factor.levels);
  for (std::size_t i = 0; i < table.rows; ++i) {
    sizes[factor.level_of_row[i]] += table.weight(i);
  }
  std::vector<RowList> members(factor.levels);
  if (*std::min_element(sizes.begin(), sizes.end()) > most) {
    return members;
  }
  for (std::size_t i = 0; i < table.rows; ++i) {
    const std::uint32_t level = factor.level_of_row[i];
    if (sizes[level] <= most && table.column(table.predictors)[i] < kInfinity) {
      members[level].push_back(i);
    }
  }
  return members;
}

}  // namespace

std::optional<Vector> slide_levels(const Problem& problem, Trimming trimming, const Factor& factor,
                                   double most_weight, const Vector& best, Tie tie,
                                   Engine& engine) {
  const TableView table = problem.table();
  std::optional<LevelSlider> slider;
  bool moved = false;
  for (const RowList& members : members_of(factor, table, most_weight)) {
    if (!members.empty()) {
      engine.checkpoint();
      if (!slider) {
        slider.emplace(problem, trimming, best, tie, engine);
      }
      moved |= slider->slide(members);
    }
  }
  if (!moved) {
    return std::nullopt;
  }
  // Far rows would cost the others their digits, so the move is solved on the covered ones.
  Buffer after(padded(table.rows));
  std::copy_n(slider->residuals().data(), padded(table.rows), after.data());
  const double limit = cover_nearest(table, trimming, after.data(), engine).limit + tie.zero;
  RowMask rows = rows_within(slider->residuals().data(), table.rows, limit);
  Table goal(table, every_row(table.rows));
  for (std::size_t i = 0; i < table.rows; ++i) {
    goal.response()[i] -= goal.response()[i] < kInfinity ? slider->residuals()[i] : 0;
  }
  return fit_subset(goal.view(), rows, best, engine).coef;
}

}  // namespace trimreg
