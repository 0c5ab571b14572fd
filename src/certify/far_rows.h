#ifndef TRIMREG_CERTIFY_FAR_ROWS_H
#define TRIMREG_CERTIFY_FAR_ROWS_H

// The fits that cover a row far out in x lie in a sheet too thin for boxes to find or rule out. So
// a proof is split into cases by the far rows that are covered, and each case gets coordinates in
// which those rows are ordinary.

#include <cstdint>
#include <optional>

#include "trimmed/problem.h"

namespace trimreg {

// Far rows that differ little from multiples of one of them, as those with one fill value do.
struct FarCluster {
  RowList rows;            // the first is the pivot
  std::size_t column = 0;  // of the pivot's largest predictor
};

// The fits that cover only these rows, and at least one of each cluster that was entered.
class Case {
 public:
  // All fits.
  Case(const Problem& problem, Engine& engine);

  [[nodiscard]] TableView rows() const { return rows_.view(); }
  // The rows of each cluster that was entered.
  [[nodiscard]] std::vector<RowList> required() const;
  // The clusters that are worth a case, the farthest first. They share no row.
  [[nodiscard]] std::vector<FarCluster> clusters(double covered, Engine& engine) const;

  // The fits that cover no row of the first `count` clusters, and some row of the next, if there
  // is one. The pivot's fitted value less its response then replaces a coefficient.
  [[nodiscard]] Case after(const std::vector<FarCluster>& clusters, std::size_t count,
                           Engine& engine) const;

  // The problem's coefficients, changed to pass through every pivot, in these coordinates.
  [[nodiscard]] Vector through_pivots(Vector coef) const;
  // The problem's coefficients, unless their rounding moves a pivot's residual by over `blur`.
  [[nodiscard]] std::optional<Vector> in_problem(Vector coef, double blur) const;

 private:
  struct Pivot {
    Vector row;
    std::size_t column;
  };

  Case() = default;
  void eliminate(const Pivot& pivot, Engine& engine);

  Table rows_;
  std::vector<Pivot> pivots_;
  std::vector<std::uint64_t> entered_;  // bit k is set on the rows of pivot k's cluster
};

// Whether any predictor could have far rows. Most data has none.
bool may_have_far_rows(const Problem& problem, Engine& engine);

}  // namespace trimreg

#endif
