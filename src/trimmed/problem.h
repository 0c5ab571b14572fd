#ifndef TRIMREG_TRIMMED_PROBLEM_H
#define TRIMREG_TRIMMED_PROBLEM_H

#include "trimmed/table.h"

namespace trimreg {

struct Span;

// The user's finite data, borrowed.
struct Dataset {
  const double* x = nullptr;  // column-major
  const double* y = nullptr;
  const double* weights = nullptr;  // positive precision weights, or null
  std::size_t rows = 0;
  std::size_t columns = 0;
  const double* case_weights = nullptr;  // positive, or null

  // Column `columns` is the response.
  [[nodiscard]] const double* column(std::size_t j) const { return j < columns ? x + j * rows : y; }
};

// A fit in the user's units. Its fitted values are centre_y + (x - centre_x) * slopes, which keeps
// the digits that x * coefficients loses on timestamps and the like.
struct UserFit {
  Vector coefficients;
  Vector slopes;
};

// How the user's rows become a table's.
struct Scaling {
  Vector centres;  // of each user's column, then of the response
  Vector scales;
  double weight_unit = 1;
  // In turn, each replaces the last column that it reaches by minus this combination of columns.
  std::vector<Vector> mixes;
  std::vector<std::size_t> kept;
};

// Centres, scales and weights every column. `remote` gets the rows too far out to be squared, and
// `far` the others whose terms may cancel to nothing but rounding.
Table scaled_table(const Dataset& data, const Scaling& scaling, RowList& remote, Engine& engine,
                   RowList* far = nullptr);

// Takes such a table to the columns that are kept.
void reduce_table(Table& table, const Scaling& scaling, Engine& engine);

// The data as the algorithms see it: centred, scaled, weighted, and of full column rank.
class Problem {
 public:
  Problem(Dataset data, Engine& engine);

  [[nodiscard]] const Dataset& data() const { return data_; }
  [[nodiscard]] TableView table() const { return table_.view(); }
  [[nodiscard]] const Scaling& scaling() const { return scaling_; }
  // The user's column behind each of the table's. The others are aliased.
  [[nodiscard]] const std::vector<std::size_t>& kept_columns() const { return scaling_.kept; }
  // Rows so far out that their squares could overflow. In table(), no fit covers them.
  [[nodiscard]] const RowList& remote_rows() const { return remote_; }
  [[nodiscard]] const RowList& far_rows() const { return far_; }
  // A copy of the table that has the remote rows, each shrunk as far as it takes to stay finite.
  // That lowers their residuals. Without `shrink`, a row that would overflow stays out instead.
  [[nodiscard]] Table with_remote_rows(bool shrink = true) const;
  // Of each user's column, then of the response.
  [[nodiscard]] const Vector& centres() const { return scaling_.centres; }
  // A weighted residual in the user's units, for one of 1 in the table.
  [[nodiscard]] double residual_unit() const {
    return scaling_.scales.back() * scaling_.weight_unit;
  }

  [[nodiscard]] UserFit to_user(const Vector& coef) const;
  // From F with F F' = (Z'Z)^-1 for rows of the table, the same for the user's X'WX.
  [[nodiscard]] Matrix factor_to_user(const Matrix& inverse_factor) const;
  // How much rounding of the user's numbers adds to the table's residuals, on a typical kept row.
  [[nodiscard]] double rounding_level(const Vector& coef, const RowList& rows,
                                      Engine& engine) const;

 private:
  void standardise(Engine& engine);
  void reduce_to_full_rank(Engine& engine);
  void look_closer(Engine& engine);
  void keep_columns_of(const Span& span, Engine& engine);
  [[nodiscard]] Vector uncentred(Vector slopes, double response_centre) const;

  Dataset data_;
  Table table_;
  Vector constant_;  // coefficients that fit 1 on every row; empty where none is known
  Scaling scaling_;
  Matrix basis_;  // the table's predictors are (x - centre) * basis, weighted
  RowList remote_;
  RowList far_;
};

// Writes a fit's fitted values and unweighted residuals.
void evaluate_fit(const Dataset& data, const Vector& centres, const Vector& slopes, double* fitted,
                  double* residuals, Engine& engine);

}  // namespace trimreg

#endif
