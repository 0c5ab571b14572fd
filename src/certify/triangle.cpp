#include "certify/triangle.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "certify/quadratic.h"

namespace trimreg {
namespace {

constexpr double kRounding = 8 * std::numeric_limits<double>::epsilon();

// std::hypot is several times slower where it is not needed.
double length_of(double a, double b) {
  const double squared = a * a + b * b;
  return squared > 1e-280 && squared < 1e280 ? std::sqrt(squared) : std::hypot(a, b);
}

}  // namespace

double Triangle::increase(double* row, double weight) const {
  const std::size_t p = unknowns_;
  double magnitude = std::fabs(row[p]);
  double squares = 1 / weight;
  for (std::size_t j = 0; j < p; ++j) {
    if (row[j] == 0) {
      continue;
    }
    const double* pivot_row = factor_.column(j);
    if (pivot_row[j] == 0) {
      double cancelled = 0;
      for (std::size_t i = 0; i < j; ++i) {
        cancelled += std::fabs(row[i] * factor_(j, i));
      }
      if (std::fabs(row[j]) > kRounding * cancelled) {
        return 0;  // the row fixes a new direction
      }
      row[j] = 0;
      continue;
    }
    const double z = row[j] /= pivot_row[j];
    for (std::size_t k = j + 1; k <= p; ++k) {
      row[k] -= z * pivot_row[k];
    }
    magnitude += std::fabs(z * pivot_row[p]);
    squares += z * z;
  }
  double length = std::sqrt(squares);
  if (std::isinf(length)) {
    length = 0;
    std::for_each(row, row + p, [&length](double z) { length = std::hypot(length, z); });
  }
  const double residual = (std::fabs(row[p]) - kRounding * magnitude) / length;
  return residual > 0 ? residual * residual : 0;
}

void Triangle::add(double* row, double weight) {
  const std::size_t p = unknowns_;
  if (weight != 1) {
    std::transform(row, row + p + 1, row,
                   [root = std::sqrt(weight)](double v) { return root * v; });
  }
  // What is left of a dependent row is rounding, and must not pass for a new direction.
  std::array<double, kMostProvedPredictors + 2> cancelled;  // NOLINT: filled below
  std::fill_n(cancelled.data(), p + 1, 0);
  for (std::size_t j = 0; j < p; ++j) {
    double* pivot_row = factor_.column(j);
    if (std::fabs(row[j]) <= (pivot_row[j] == 0 ? kRounding * cancelled[j] : 0)) {
      continue;
    }
    const double length = length_of(pivot_row[j], row[j]);
    const double cosine = pivot_row[j] / length;
    const double sine = row[j] / length;
    pivot_row[j] = length;
    for (std::size_t k = j + 1; k <= p; ++k) {
      const double above = pivot_row[k];
      pivot_row[k] = cosine * above + sine * row[k];
      row[k] = cosine * row[k] - sine * above;
      cancelled[k] = cosine * cancelled[k] + std::fabs(sine * above);
    }
  }
}

Vector Triangle::solve() const {
  Vector solution(unknowns_);
  for (std::size_t j = unknowns_; j-- > 0;) {
    const double* pivot_row = factor_.column(j);
    double rest = pivot_row[unknowns_];
    for (std::size_t k = j + 1; k < unknowns_; ++k) {
      rest -= pivot_row[k] * solution[k];
    }
    solution[j] = pivot_row[j] != 0 ? rest / pivot_row[j] : 0;
  }
  return solution;
}

}  // namespace trimreg
