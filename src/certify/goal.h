#ifndef TRIMREG_CERTIFY_GOAL_H
#define TRIMREG_CERTIFY_GOAL_H

#include <atomic>

#include "trimmed/concentrate.h"
#include "trimmed/criterion.h"
#include "trimmed/problem.h"

namespace trimreg {

class Case;

// How near the optimum a fit must be proved to be. Zeros ask for the optimum itself.
struct Tolerance {
  double residual = 0;  // the cost may be 1 + this times the least
  double covered = 0;   // the fit is judged on this much weight, by its mean loss; 0 for all of h
};

struct Incumbent {
  Vector coef;
  double cost = kInfinity;  // as judged: never above the trimmed cost
  double rounding = 0;      // the rounding error in a typical covered residual
};

// What is to be proved, and the judge of every fit that a search comes across.
class Goal {
 public:
  Goal(const Problem& problem, Trimming trimming, Tolerance tolerance, Engine& engine);
  // The same goal within one case, in its coordinates.
  Goal(const Goal& whole, const Case& part);

  // See proof_rows().
  [[nodiscard]] TableView table() const { return table_.view(); }
  // The rows on which fits are judged. In table(), remote rows are shrunk, which is safe for bounds
  // but would let a fit seem to cover them.
  [[nodiscard]] TableView true_table() const {
    return unshrunk_.view().rows == 0 ? table() : unshrunk_.view();
  }
  // The rows for C-steps: no fit covers the remote ones.
  [[nodiscard]] TableView near_table() const { return near_; }
  // Only the fits that cover some row of each of these need to be searched.
  [[nodiscard]] const std::vector<Table>& required() const { return required_; }
  [[nodiscard]] bool may_cover_required(const Incumbent& fit) const;
  [[nodiscard]] Tolerance tolerance() const { return tolerance_; }
  [[nodiscard]] Trimming trimming() const { return trimming_; }
  [[nodiscard]] Criterion criterion() const { return trimming_.criterion; }
  [[nodiscard]] double weight(std::size_t row) const { return table().weight(row); }
  [[nodiscard]] double total_weight() const { return total_weight_; }
  // Covered weight may fall short by this much, which is rounding.
  [[nodiscard]] double weight_slack() const { return trimming_.covered - trimming_.enough(); }
  [[nodiscard]] Engine& engine() const { return engine_; }

  [[nodiscard]] double loss(double size) const {
    return criterion() == Criterion::kLta ? size : size * size;
  }
  [[nodiscard]] double typical_size(double cost) const { return trimming_.typical_residual(cost); }
  // No covered residual is larger, in a fit that costs less than this.
  [[nodiscard]] double largest_size(double cost) const;

  // A region that costs at least this much can be left.
  [[nodiscard]] double cutoff(const Incumbent& best) const;
  // Whether a lower bound meets a trimmed cost, to a relative 1e-9 or to rounding.
  [[nodiscard]] bool meets(double bound, double cost, double rounding) const;

  // The fit with its cost and rounding.
  [[nodiscard]] Incumbent judged(const Vector& coef) const;
  // The rounding of a fit's residuals, with far rows that it covers taken into account.
  [[nodiscard]] double rounding_with_far_rows(const Incumbent& fit) const;

  // A row whose residual has more rounding than this cannot be said to be covered.
  [[nodiscard]] double most_blur(const Incumbent& fit) const {
    return 1e-3 * typical_size(fit.cost) + 64 * fit.rounding;
  }

  // Takes the fit if it is better, and says so.
  bool offer(const Vector& coef, Incumbent& best) const;
  // The same, and then the end of its C-steps.
  void offer_and_concentrate(const Vector& coef, Incumbent& best) const;

  // Notes a region that may cost as little as this, but where rounding hides any such fit.
  void give_up_on(double bound) const;
  [[nodiscard]] double abandoned_bound() const { return abandoned_; }

  // Some optimum rests on rows of full rank, so other sets of rows can be left.
  [[nodiscard]] bool has_full_rank(Matrix rows) const;
  [[nodiscard]] bool has_full_rank(const RowList& rows) const;

  // Whether rounding in this row's residual is too large to judge the fit against the best.
  [[nodiscard]] bool blurs(std::size_t row, const Vector& coef, const Incumbent& best) const;

 private:
  void take_rows(TableView shrunk);
  // The sum of the absolute terms in a row's residual, which sets its rounding error.
  [[nodiscard]] double magnitude(std::size_t row, const Vector& coef) const;
  [[nodiscard]] double lowered(double cost, double share, double rounding) const;
  // Whether the fit may owe its cost to a wild row whose residual cancelled.
  [[nodiscard]] bool covers_by_rounding(const Incumbent& fit) const;
  [[nodiscard]] double rounding_of(const Incumbent& fit) const;

  Trimming trimming_;
  Tolerance tolerance_;
  Engine& engine_;
  Table table_;
  Table unshrunk_;  // empty if no row was shrunk
  Table near_copy_;
  TableView near_;
  std::vector<Table> required_;
  RowList wild_;  // rows whose residuals can cancel, even with ordinary coefficients
  double total_weight_ = 0;
  double least_share_ = 1;  // of a row's weight, that the last covered row can have
  mutable std::atomic<double> abandoned_{kInfinity};
};

}  // namespace trimreg

#endif
