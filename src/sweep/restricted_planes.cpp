// A slab is a fit b and a half-height t. Row i, with residual r_i, gives the two hyperplanes
// r_i - t = 0 and r_i + t = 0, and is in the slab where they have opposite signs. Holding p - 1
// rows on the boundary leaves a plane of slabs, where the other hyperplanes are lines.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "sweep/gap_sums.h"
#include "sweep/searches.h"
#include "sweep/topological_sweep.h"

namespace trimreg {
namespace {

// The slabs that have the fixed rows on given sides. Each vector is (b, 1, t), scaled, with the
// response's factor in the place of the 1, and then one entry for each fixed row: how far its
// response has been raised. A lone predictor gets an idle partner, so that a plane is left.
class Plane {
 public:
  Plane(const ExactRows& rows, const RowList& fixed, std::size_t sides)
      : rows_(rows), fixed_(fixed), t_(rows.predictors() + 1) {
    const std::size_t p = rows.predictors();
    const std::size_t length = t_ + 1 + fixed.size();
    const auto add_axis = [&](std::size_t j) { vectors_.emplace_back(length)[j] = Dyadic(1); };
    for (std::size_t j = 0; j < p; ++j) {
      add_axis(j);
    }
    vectors_.resize(fixed.size() + 1, ExactVector(length));
    add_axis(t_);
    add_axis(p);
    for (std::size_t k = 0; k < fixed.size(); ++k) {
      add_axis(t_ + 1 + k);
    }
    for (std::size_t k = 0; k < fixed.size() && exists_; ++k) {
      exists_ = hold(k, (sides >> k & 1U) != 0 ? -1 : 1);
    }
  }

  // False if the fixed hyperplanes are dependent.
  [[nodiscard]] bool exists() const { return exists_; }

  // The hyperplane r_i - side * t is (u, v, 1) times these, up to a positive factor.
  void project(std::size_t row, std::array<Dyadic, 3>& upper, std::array<Dyadic, 3>& lower) const {
    for (std::size_t k = 0; k < 3; ++k) {
      const Dyadic residual = dot(rows_.row(row), vectors_[k]);
      upper[k] = residual - vectors_[k][t_];
      lower[k] = residual + vectors_[k][t_];
    }
  }

  // The sign of a hyperplane that holds the whole plane, once the response of each row i has been
  // raised by e^(i + 1). All planes break such ties alike, so none of the cells is lost.
  [[nodiscard]] int raised_sign(std::size_t row, int side) const {
    for (std::size_t k = 0; k < fixed_.size() && fixed_[k] < row; ++k) {
      if (const int sign = value(row, side, vectors_[3 + k]).sign(); sign != 0) {
        return sign;
      }
    }
    return 1;
  }

 private:
  [[nodiscard]] Dyadic value(std::size_t row, int side, const ExactVector& vector) const {
    return dot(rows_.row(row), vector) - Dyadic(side) * vector[t_];
  }

  bool hold(std::size_t k, int side) {
    ExactVector values;
    for (const ExactVector& vector : vectors_) {
      values.push_back(value(fixed_[k], side, vector) + vector[t_ + 1 + k]);
    }
    // The largest pivot keeps the plane's axes far apart, so that doubles decide most comparisons.
    const auto size = [](const Dyadic& a) {
      return a.sign() == 0 ? std::numeric_limits<int>::min() : a.order();
    };
    const auto pivot = std::max_element(
        values.begin(), values.end() - static_cast<std::ptrdiff_t>(1 + fixed_.size()),
        [&](const Dyadic& a, const Dyadic& b) { return size(a) < size(b); });
    if (pivot->sign() == 0) {
      return false;
    }
    const std::ptrdiff_t index = pivot - values.begin();
    // A positive pivot keeps every vector's own entry positive.
    if (pivot->sign() < 0) {
      *pivot = -*pivot;
      for (Dyadic& entry : vectors_[index]) {
        entry = -entry;
      }
    }
    eliminate(vectors_, values, index, divisor_);
    vectors_.erase(vectors_.begin() + index);
    return true;
  }

  const ExactRows& rows_;
  const RowList& fixed_;
  std::size_t t_;
  std::vector<ExactVector> vectors_;  // two axes, the origin, and the fixed rows' raises
  Dyadic divisor_{1};
  bool exists_ = true;
};

// Least squares on the rows of every cell in the planes of some fixed rows. A cell's sum adds the
// rows with r - t < 0 and takes off those with r + t < 0. That is the slab's sum where t > 0 and
// its opposite where t < 0, so one plane also serves for the one with all sides reversed.
class Cells {
 public:
  Cells(const SweepJob& job, const Moments& moments, const RowList& fixed, Leader& leader)
      : job_(job), moments_(moments), fixed_(fixed), judge_(moments, leader) {
    for (const std::size_t row : fixed) {
      fixed_weight_ += job.rows.weight(row);
    }
  }

  bool run() {
    for (std::size_t sides = 0; sides < std::size_t{1} << (fixed_.size() - 1); ++sides) {
      job_.engine.checkpoint();
      const Plane plane(job_.rows, fixed_, sides);
      if (job_.engine.out_of_time() || (plane.exists() && !sweep(plane))) {
        return false;
      }
    }
    return true;
  }

 private:
  struct Cell {
    GapSums& sums;
    LineIndex gap;
  };

  // A hyperplane within the plane, as the factors of u, v and 1.
  struct Trace {
    std::array<Dyadic, 3> factors;
    std::size_t row;
    int side;
  };

  [[nodiscard]] std::vector<Trace> traces_in(const Plane& plane) const {
    std::vector<Trace> traces;
    traces.reserve(2 * job_.rows.size());
    for (std::size_t row = 0; row < job_.rows.size(); ++row) {
      if (!std::binary_search(fixed_.begin(), fixed_.end(), row)) {
        traces.push_back({{}, row, 1});
        traces.push_back({{}, row, -1});
        plane.project(row, traces.end()[-2].factors, traces.back().factors);
      }
    }
    // Shear the plane until no line is vertical. Each line is vertical at most once.
    const auto is_vertical = [](const Trace& trace) {
      return trace.factors[1].sign() == 0 && trace.factors[0].sign() != 0;
    };
    const Dyadic shear(0.6171875);
    while (std::any_of(traces.begin(), traces.end(), is_vertical)) {
      for (Trace& trace : traces) {
        trace.factors[1] = trace.factors[1] + shear * trace.factors[0];
      }
    }
    return traces;
  }

  // Also notes what the top cell holds, and what each line adds to the cells below it.
  Arrangement lines_in(const Plane& plane, std::vector<SignedRow>& top,
                       std::vector<SignedRow>& steps) const {
    std::vector<ExactLine> lines;
    lines.reserve(2 * job_.rows.size());
    for (const auto& [factors, row, side] : traces_in(plane)) {
      const auto& [u, v, constant] = factors;
      int sign_on_top = v.sign() != 0 ? v.sign() : constant.sign();
      sign_on_top = sign_on_top != 0 ? sign_on_top : plane.raised_sign(row, side);
      if (sign_on_top < 0) {
        top.push_back({row, static_cast<double>(side)});
      }
      if (v.sign() != 0) {
        lines.push_back(v.sign() > 0 ? ExactLine{-u, -constant, v, steps.size()}
                                     : ExactLine{u, constant, -v, steps.size()});
        steps.push_back({row, static_cast<double>(side * v.sign())});
      }
    }
    return {std::move(lines), false};
  }

  bool sweep(const Plane& plane) {
    std::vector<SignedRow> top;
    std::vector<SignedRow> steps;
    const Arrangement lines = lines_in(plane, top, steps);
    TopologicalSweep sweep(lines, {});
    GapSums sums(moments_, lines, sweep, steps, std::move(top));
    for (LineIndex gap = 0; gap <= lines.size(); ++gap) {
      offer({sums, gap});
    }
    return sweep.run(job_.engine, [&](LineIndex gap, const Vertex& /*passed*/) {
      sums.renew(gap);
      offer({sums, gap});
    });
  }

  void offer(Cell cell) {
    const double* sum = cell.sums.rounded(cell.gap);
    const double missing = job_.trimming.covered - std::fabs(sum[Moments::kWeight]);
    if (missing > slack() && missing <= fixed_weight_ + slack()) {
      terms_.assign(1, {sum, sum[Moments::kWeight] < 0 ? -1.0 : 1.0});
      complete(cell, 0, missing);
    }
  }

  // Makes up the missing weight in every way: with whole fixed rows, and then a part of another.
  // The whole ones so far are in `taken_`, and come before `next`.
  void complete(Cell cell, std::size_t next, double missing) {
    for (std::size_t k = 0; k < fixed_.size(); ++k) {
      const std::size_t row = fixed_[k];
      const double weight = job_.rows.weight(row);
      if (k >= next || (missing < weight && std::count(taken_.begin(), taken_.end(), row) == 0)) {
        taken_.push_back(row);
        terms_.push_back({moments_.rounded().column(row), std::min(missing / weight, 1.0)});
        if (missing > weight + slack()) {
          complete(cell, k + 1, missing - weight);
        } else if (!judge_.rules_out(terms_.data(), terms_.size())) {
          offer_exactly(cell);
        }
        terms_.pop_back();
        taken_.pop_back();
      }
    }
  }

  void offer_exactly(Cell cell) {
    exact_terms_ = terms_;
    exact_terms_[0].record = cell.sums.digits(cell.gap);
    for (std::size_t k = 0; k < taken_.size(); ++k) {
      exact_terms_[k + 1].record = moments_.digits().column(taken_[k]);
    }
    judge_.offer(exact_terms_.data(), exact_terms_.size());
  }

  [[nodiscard]] double slack() const { return job_.trimming.covered - job_.trimming.enough(); }

  const SweepJob& job_;
  const Moments& moments_;
  const RowList& fixed_;
  SetJudge judge_;
  RowList taken_;
  std::vector<SetJudge::Term> terms_;  // the cell, and then the rows taken
  std::vector<SetJudge::Term> exact_terms_;
  double fixed_weight_ = 0;
};

bool next_choice(RowList& chosen, std::size_t rows) {
  for (std::size_t k = chosen.size(); k-- > 0;) {
    if (chosen[k] + chosen.size() - k < rows) {
      std::iota(chosen.data() + k, chosen.data() + chosen.size(), chosen[k] + 1);
      return true;
    }
  }
  return false;
}

}  // namespace

std::size_t fixed_row_count(std::size_t predictors) {
  return std::max<std::size_t>(predictors, 2) - 1;
}

double fixed_row_choices(std::size_t rows, std::size_t predictors) {
  return choices(rows, fixed_row_count(predictors), kInfinity);
}

bool sweep_restricted_planes(SweepJob& job) {
  constexpr std::size_t kChoicesPerRound = 64;
  const std::size_t n = job.rows.size();
  const std::size_t p = job.rows.predictors();
  const Moments moments(job.rows, job.first, job.trimming.covered, true, 4 * n, job.engine);
  RowList chosen(fixed_row_count(p));
  std::iota(chosen.begin(), chosen.end(), 0);
  const double work = std::ldexp(400 * static_cast<double>(n * (n + 30)), static_cast<int>(p) - 2);
  double done = 0;
  for (bool more = true; more; done += kChoicesPerRound) {
    job.engine.report({"Sweeping", done / fixed_row_choices(n, p)});
    std::vector<RowList> round;
    for (; more && round.size() < kChoicesPerRound; more = next_choice(chosen, n)) {
      round.push_back(chosen);
    }
    if (!job.run_tasks(round.size(), work, [&](std::size_t k, Leader& leader) {
          return Cells(job, moments, round[k], leader).run();
        })) {
      return false;
    }
  }
  return true;
}

}  // namespace trimreg
