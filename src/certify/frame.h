#ifndef TRIMREG_CERTIFY_FRAME_H
#define TRIMREG_CERTIFY_FRAME_H

#include <memory>

#include "certify/goal.h"
#include "certify/quadratic.h"

namespace trimreg {

// The rows that are still open in a box, and a summary of those that are covered throughout it.
struct Cell {
  Table rows;
  double needed = 0;  // the weight that they must cover
  double weight = 0;
  Vector anchor;     // the point that `inside` is expanded about; empty if there are no such rows
  Quadratic inside;  // the cost of the inside rows
  Quadratic spread;  // the cross-products of their predictors, where rank can be in doubt
  std::size_t grid = 0;  // 0 for the rows themselves, and then ever coarser; see CoarseRows
};

// Coordinates centred on a good fit and whitened by the rows near it. A point (u, s) stands for the
// fit at u / s, and a row's residual there is its product with the point, over s. So a bounded set
// of points reaches all coefficients.
class Frame {
 public:
  Frame(const Goal& goal, const Incumbent& centre);

  [[nodiscard]] const Goal& goal() const { return goal_; }
  [[nodiscard]] std::size_t coarsest_grid() const { return cells_.size() - 1; }
  [[nodiscard]] const std::shared_ptr<const Cell>& all_rows(std::size_t grid) const {
    return cells_[grid];
  }
  [[nodiscard]] const Vector& radii(std::size_t grid) const { return radii_[grid - 1]; }
  // See Goal::required().
  [[nodiscard]] const std::vector<Table>& required() const { return required_; }
  // A cost of 1 in the frame, in the goal's units.
  [[nodiscard]] double cost_unit() const { return goal_.loss(unit_); }
  // The rounding error of the rows' last column.
  [[nodiscard]] double slop() const { return slop_; }
  // Whether a predictor repeats values, so that many rows can lie in one subspace.
  [[nodiscard]] bool has_ties() const { return has_ties_; }
  // Whether this is LMS, and rows with equal predictors follow each other.
  [[nodiscard]] bool has_groups() const { return has_groups_; }

  [[nodiscard]] Vector coefficients(const double* point) const;
  // Whether a search about this centre is still a good way to prove that fit.
  [[nodiscard]] bool suits(const Incumbent& fit) const;

 private:
  // A copy with the predictors in order, and no row too wild.
  [[nodiscard]] Table tamed(TableView source) const;
  // Such rows in the frame, and zero on the spare rows, as the box kernels need.
  [[nodiscard]] Table whitened(Table rows) const;
  [[nodiscard]] Vector in_order(const Vector& coef) const;

  const Goal& goal_;
  Incumbent centre_;
  double unit_;
  double slop_;
  bool has_ties_;
  bool has_groups_ = false;
  std::vector<std::size_t> order_;  // the predictor behind each row of the basis
  Matrix basis_;
  std::vector<std::shared_ptr<const Cell>> cells_;
  std::vector<Vector> radii_;
  std::vector<Table> required_;
};

}  // namespace trimreg

#endif
