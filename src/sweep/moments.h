#ifndef TRIMREG_SWEEP_MOMENTS_H
#define TRIMREG_SWEEP_MOMENTS_H

#include "sweep/exact_rows.h"

namespace trimreg {

// Each row's share of the sums that least squares needs, as two records of doubles that can be
// added and subtracted place by place:
//   - its weight and rounded cross-products, with the residual from a first fit as the response.
//     The products are 0 for a row that is far out, so they give a quick lower bound on any set;
//   - its exact cross-products, cut into 32-bit digits, whose sums never round.
class Moments {
 public:
  static constexpr std::size_t kWeight = 0;
  static constexpr std::size_t kProducts = 1;
  static constexpr double kMostTerms = 0x1p20;  // in a sum whose digits stay exact

  // With `weighted` false every row counts once. No sum may have more than `terms` records, or any
  // row more than four times.
  Moments(const ExactRows& rows, const Vector& first, double covered, bool weighted,
          std::size_t terms, Context& context);

  [[nodiscard]] std::size_t order() const { return margins_.size(); }
  // A column for each row.
  [[nodiscard]] const Matrix& rounded() const { return rounded_; }
  [[nodiscard]] const Matrix& digits() const { return digits_; }
  // Taken off the diagonal of rounded sums, these outweigh all their errors.
  [[nodiscard]] const Vector& margins() const { return margins_; }

 private:
  friend class SetJudge;

  void round_rows(const ExactRows& rows, const Vector& first, double covered, std::size_t terms,
                  Context& context);

  Matrix rounded_;
  Matrix digits_;
  Vector margins_;
  std::vector<int> places_;          // of each digit in a record; only places that some row uses
  std::vector<std::size_t> starts_;  // where each cross-product's digits start, and the last's end
};

// Decides whether least squares on a set of rows beats the leader: from rounded sums if they
// suffice, then from the exact sums rounded afresh, and last in exact arithmetic.
class SetJudge {
 public:
  // A set is a sum of records with factors. Only the last factor may be other than 1 or -1.
  struct Term {
    const double* record;
    double factor;
  };

  SetJudge(const Moments& moments, Leader& leader);

  // Whether rounded records show that the set cannot lead.
  bool rules_out(const Term* terms, std::size_t count);
  // From the records of digits.
  void offer(const Term* terms, std::size_t count);

 private:
  bool is_positive_definite();
  bool digits_exceed_cutoff();
  void offer_exactly(const Term* terms, std::size_t count);

  const Moments& moments_;
  Leader& leader_;
  Vector sum_;     // of digits
  Vector packed_;  // cross-products
  std::vector<int> tops_;
};

}  // namespace trimreg

#endif
