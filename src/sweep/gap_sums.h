#ifndef TRIMREG_SWEEP_GAP_SUMS_H
#define TRIMREG_SWEEP_GAP_SUMS_H

#include <algorithm>
#include <cstring>
#include <utility>

#include "sweep/moments.h"
#include "sweep/topological_sweep.h"

namespace trimreg {

// A row's record, to be added or taken off.
struct SignedRow {
  std::size_t row = 0;
  double sign = 1;
};

// For each gap of a sweep's cut, the sum of the records of the lines above it. A sum is always made
// from the one above it and one record, so it has few terms and cannot drift.
//
// The exact digits are seldom read. They are made when asked for, and kept up until a whole cut's
// worth of steps has gone by without a request, which is still constant amortised time.
class GapSums {
 public:
  // `steps` are by the lines' labels. `above_all` are in every sum.
  GapSums(const Moments& moments, const Arrangement& lines, const TopologicalSweep& sweep,
          const std::vector<SignedRow>& steps, std::vector<SignedRow> above_all)
      : moments_(moments),
        sweep_(sweep),
        above_all_(std::move(above_all)),
        rounded_(moments.rounded().rows(), lines.size() + 1) {
    for (LineIndex line = 0; line < lines.size(); ++line) {
      steps_.push_back(steps[lines.label(line)]);
    }
    add_all(moments.rounded(), rounded_);
  }

  // After the sweep has passed a vertex in this gap.
  void renew(LineIndex gap) {
    add_line(moments_.rounded(), rounded_, gap);
    if (exact_steps_ > 0 && --exact_steps_ > 0) {
      add_line(moments_.digits(), digits_, gap);
    }
  }

  [[nodiscard]] const double* rounded(LineIndex gap) const { return rounded_.column(gap); }

  const double* digits(LineIndex gap) {
    if (exact_steps_ == 0) {
      if (digits_.cols() == 0) {
        digits_ = Matrix(moments_.digits().rows(), rounded_.cols());
      }
      add_all(moments_.digits(), digits_);
    }
    exact_steps_ = digits_.cols();
    return digits_.column(gap);
  }

 private:
  // Records have an even length.
  static void add(const Matrix& records, SignedRow step, const double* sum, double* out) {
    using Pair = double __attribute__((vector_size(16)));
    const double* record = records.column(step.row);
    for (std::size_t k = 0, end = records.rows(); k < end; k += 2) {
      Pair total;
      Pair term;
      std::memcpy(&total, sum + k, sizeof total);
      std::memcpy(&term, record + k, sizeof term);
      total += step.sign * term;
      std::memcpy(out + k, &total, sizeof total);
    }
  }

  void add_line(const Matrix& records, Matrix& sums, LineIndex gap) const {
    add(records, steps_[sweep_.line_at(gap - 1)], sums.column(gap - 1), sums.column(gap));
  }

  void add_all(const Matrix& records, Matrix& sums) const {
    std::fill_n(sums.column(0), sums.rows(), 0);
    for (const SignedRow step : above_all_) {
      add(records, step, sums.column(0), sums.column(0));
    }
    for (std::size_t gap = 1; gap < sums.cols(); ++gap) {
      add_line(records, sums, static_cast<LineIndex>(gap));
    }
  }

  const Moments& moments_;
  const TopologicalSweep& sweep_;
  std::vector<SignedRow> steps_;  // by line
  std::vector<SignedRow> above_all_;
  Matrix rounded_;
  Matrix digits_;
  std::size_t exact_steps_ = 0;  // left until the digits lapse
};

}  // namespace trimreg

#endif
