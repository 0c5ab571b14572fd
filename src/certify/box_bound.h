#ifndef TRIMREG_CERTIFY_BOX_BOUND_H
#define TRIMREG_CERTIFY_BOX_BOUND_H

#include <array>
#include <optional>

#include "certify/frame.h"
#include "certify/subproblem.h"

namespace trimreg {

class DeferredCell;

// A box of a frame's points. One coordinate is fixed: s near the centre, and some u farther out.
struct FrameBox {
  Vector middle;
  Vector halves;
  std::size_t fixed = 0;
  std::shared_ptr<const Cell> cell;
  std::shared_ptr<DeferredCell> fine;  // while `cell` has coarse rows
  Threshold band{0, kInfinity};
  double level = 0.7;  // a guess at the size of the last covered residual in the middle

  [[nodiscard]] double highest_s() const { return middle.back() + halves.back(); }
  [[nodiscard]] double lowest_s() const { return middle.back() - halves.back(); }
};

// What the rows of one box say about it. Costs are in the goal's units.
class BoxRows {
 public:
  BoxRows(const Frame& frame, FrameBox& box) : BoxRows(frame, box, *box.cell) {}
  BoxRows(const Frame& frame, FrameBox& box, const Cell& cell);

  // A lower bound on the cost in the box, or on `cutoff` if that is less. Unless it reaches the
  // cutoff, this also narrows the box's band, for the fits that could.
  double bound(double cutoff);
  // Whether the middle of the box costs less than this.
  [[nodiscard]] bool middle_beats(double cost) const;
  // Where the bound was lowest, from -1 to 1, along a coordinate that is not fixed.
  [[nodiscard]] double lowest_along(std::size_t coordinate) const {
    return lowest_[free_index(coordinate)];
  }
  // The stretch of a coordinate outside which the bound reached the cutoff.
  [[nodiscard]] Stretch open_along(std::size_t coordinate) const {
    return coordinate == box_.fixed ? Stretch{-1, 1} : open_[free_index(coordinate)];
  }

  [[nodiscard]] bool is_coarse() const { return rows_.blur != nullptr; }
  // Whether the blur of coarse rows, more than the box's size, now holds the bound down.
  [[nodiscard]] bool is_too_coarse() const;
  // The coordinate that moves the open rows most, unless rounding allows no further split.
  [[nodiscard]] std::optional<std::size_t> widest_coordinate() const;
  [[nodiscard]] std::size_t open_count() const;
  // Whether too few rows, or too few directions, may be left for an optimum to rest on.
  [[nodiscard]] bool too_few_rows() const;
  [[nodiscard]] bool rank_in_doubt() const;
  // The cell of the open rows alone.
  [[nodiscard]] std::shared_ptr<const Cell> narrowed() const;
  [[nodiscard]] RowSides sides() const;

 private:
  template <class Element>
  using PerAxis = std::array<Element, kMostProvedPredictors + 2>;

  struct Level {
    Threshold band;
    double low_weight;
    double high_weight;
  };

  [[nodiscard]] Level find_level(Intervals rows, double end, Threshold band, double guess,
                                 double needed) const;
  [[nodiscard]] std::size_t free_index(std::size_t coordinate) const {
    return coordinate - (coordinate > box_.fixed ? 1 : 0);
  }
  [[nodiscard]] double slop() const { return frame_.slop() * box_.highest_s() + 1e-60; }
  [[nodiscard]] double spread() const;
  [[nodiscard]] Quadratic inside_cost() const;
  [[nodiscard]] double from_frame(double value) const;
  double parabola_bound(double cutoff);
  [[nodiscard]] double weight_of_best_windows(double largest) const;
  double interval_bound(double cutoff);
  [[nodiscard]] bool may_cover_one(TableView rows) const;
  void add_terms(bool predictors, Terms terms, Threshold band, Quadratic& sum) const;
  [[nodiscard]] bool is_open(std::size_t row) const;

  const Frame& frame_;
  const BoxKernels& kernels_;
  FrameBox& box_;
  const Cell& cell_;
  Criterion criterion_;
  std::size_t order_;
  Buffer scratch_;
  Intervals rows_;
  PerAxis<double> halves_;  // widened for rounding
  PerAxis<double> free_halves_;
  PerAxis<double> lowest_;
  PerAxis<Stretch> open_;
  // In the middle: the cost of the rows within the box's level, and what they leave to be covered.
  double nearest_cost_ = kInfinity;
  double missing_weight_ = 0;
};

}  // namespace trimreg

#endif
