#ifndef TRIMREG_SWEEP_MOMENTS_H
#define TRIMREG_SWEEP_MOMENTS_H

#include <cstring>

#include "sweep/exact_rows.h"

namespace trimreg {

// Each row's share of the sums that least squares needs, as a record of doubles that can be added
// and subtracted place by place. A record holds:
//   - the row's weight;
//   - its rounded cross-products, with the residual from a first fit as the response. They are 0
//     for a row that is far out, so they give a quick lower bound on the cost of any set;
//   - its exact cross-products, cut into 32-bit digits. Their sums never round.
class Moments {
 public:
  static constexpr std::size_t kWeight = 0;
  static constexpr std::size_t kRounded = 1;
  static constexpr double kMostTerms = 0x1p20;  // in a sum whose digits stay exact

  // With `weighted` false every row counts once. No sum may have more than `terms` records, or any
  // row more than four times.
  Moments(const ExactRows& rows, const Vector& first, double covered, bool weighted,
          std::size_t terms);

  [[nodiscard]] std::size_t order() const { return margins_.size(); }
  [[nodiscard]] std::size_t width() const { return records_.rows(); }
  [[nodiscard]] const double* record(std::size_t row) const { return records_.column(row); }
  // Taken off the diagonal of rounded sums, these outweigh all their errors.
  [[nodiscard]] const Vector& margins() const { return margins_; }

  // out = sum + sign * the row's record
  void add(const double* sum, double sign, std::size_t row, double* out) const {
    using Pair = double __attribute__((vector_size(16)));
    const double* term = record(row);
    for (std::size_t k = 0, end = width(); k < end; k += 2) {
      Pair a;
      Pair b;
      std::memcpy(&a, sum + k, sizeof a);
      std::memcpy(&b, term + k, sizeof b);
      a += sign * b;
      std::memcpy(out + k, &a, sizeof a);
    }
  }

 private:
  friend class SetJudge;

  void round_rows(const ExactRows& rows, const Vector& first, double covered, std::size_t terms);

  Matrix records_;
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

  void offer(const Term* terms, std::size_t count);
  // The same, where the rounded sums have been tried.
  void offer_closely(const Term* terms, std::size_t count);

 private:
  void add_up(const Term* terms, std::size_t count, std::size_t begin, std::size_t end);
  bool is_positive_definite();
  bool digits_exceed_cutoff();
  void offer_exactly(const Term* terms, std::size_t count);

  const Moments& moments_;
  Leader& leader_;
  Vector sum_;     // a record
  Vector packed_;  // cross-products
  std::vector<int> tops_;
};

}  // namespace trimreg

#endif
