#ifndef TRIMREG_SWEEP_EXACT_ROWS_H
#define TRIMREG_SWEEP_EXACT_ROWS_H

#include "sweep/dyadic.h"
#include "trimmed/concentrate.h"
#include "trimmed/problem.h"

namespace trimreg {

// For loops over rows in exact arithmetic, which take seconds on a million.
inline void checkpoint_at(std::size_t row, Context& context) {
  if (row % 1024 == 1023) {
    context.checkpoint();
  }
}

// The user's distinct rows, with repeats merged into weights.
struct MergedRows {
  RowList rows;
  Vector weights;
};

MergedRows merge_repeats(const Problem& problem);

// The best fits that a sweep has met, in the units of ExactRows. One through a row at 1e300 may
// cost the least and yet be spoilt by rounding its coefficients, so the best that is safe is kept
// too.
struct Leader {
  Candidate cheapest;
  Candidate safest;  // its cost allows for that rounding

  // Sets that cost at least this are of no interest.
  [[nodiscard]] double cutoff() const { return safest.cost; }

  // `magnitude` is the size of the terms in the fit's residuals, in the units of sqrt(cost).
  void offer(const Vector& coef, double cost, double magnitude);
};

// The problem's table has been rounded, which bends collinear rows. These are the user's numbers,
// centred, weighted and scaled by powers of two without any rounding.
class ExactRows {
 public:
  // `cutoff` is a positive cost in the table's units. It becomes about 1 here.
  ExactRows(const Problem& problem, MergedRows merged, double cutoff, Context& context);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::size_t predictors() const { return exponents_.size() - 1; }
  // The predictors, and then the response.
  [[nodiscard]] const ExactVector& row(std::size_t i) const { return rows_[i]; }
  [[nodiscard]] double weight(std::size_t i) const { return merged_.weights[i]; }
  // The user's own number, in a kept column or the response.
  [[nodiscard]] double original(std::size_t i, std::size_t j) const;
  // What a residual of 1 is in the user's units.
  [[nodiscard]] double unit() const;

  [[nodiscard]] double cost_from_table(double cost) const { return cost * cost_ratio_; }
  [[nodiscard]] double cost_to_table(double cost) const { return cost / cost_ratio_; }
  [[nodiscard]] Vector coef_from_table(const Vector& coef) const;
  [[nodiscard]] Vector coef_to_table(Vector coef) const;

 private:
  const Problem& problem_;
  MergedRows merged_;
  std::vector<ExactVector> rows_;
  std::vector<int> exponents_;  // column j has been divided by 2^exponents_[j]
  double cost_ratio_ = 1;
};

// The user's column behind a table's predictor, or behind its response.
std::size_t user_column(const Problem& problem, std::size_t j);

}  // namespace trimreg

#endif
