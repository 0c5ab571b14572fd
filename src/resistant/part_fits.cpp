#include "resistant/part_fits.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/decompositions.h"

namespace trimreg {
namespace {

void add_wild_rows(Points points, const ColumnScales& scales, RowList& wild, Engine& engine) {
  constexpr double kWildSpreads = 1000;
  for (std::size_t j = 0; j < points.measured(); ++j) {
    const Values column{points.column(j), points.rows};
    const double low = scales.medians[j] - kWildSpreads * scales.spreads[j];
    const double high = scales.medians[j] + kWildSpreads * scales.spreads[j];
    if (engine.kernels().count_at_most(column, low) == 0 &&
        engine.kernels().count_at_most(column, high) == points.rows) {
      continue;
    }
    for (std::size_t row = 0; row < points.rows; ++row) {
      if (column[row] < low || column[row] > high) {
        wild.push_back(row);
      }
    }
  }
}

Vector times_packed(const Vector& packed, const Vector& vector) {
  Vector product(vector.size());
  for (std::size_t j = 0; j < vector.size(); ++j) {
    const double* row = packed.data() + packed_index(j, 0);
    for (std::size_t k = 0; k < j; ++k) {
      product[j] += row[k] * vector[k];
      product[k] += row[k] * vector[j];
    }
    product[j] += row[j] * vector[j];
  }
  return product;
}

}  // namespace

PartFits::PartFits(const Problem& problem, Points variables, Engine& engine)
    : table_(problem.table()),
      variables_(variables),
      variable_scales_(column_scales(variables, engine)),
      response_scales_(column_scales({problem.data().y, table_.rows, 1}, engine)),
      wild_(problem.remote_rows()),
      engine_(engine) {
  add_wild_rows(variables, variable_scales_, wild_, engine);
  add_wild_rows({problem.data().y, table_.rows, 1}, response_scales_, wild_, engine);
  std::sort(wild_.begin(), wild_.end());
  wild_.erase(std::unique(wild_.begin(), wild_.end()), wild_.end());
  if (2 * wild_.size() > table_.rows) {
    wild_ = problem.remote_rows();
  }
  Buffer response = residuals_of(table_, Vector(table_.predictors), engine);
  leave_out_wild_rows(response.data());
  whole_ = cross_products(table_, response.data(), kAnyFinite, engine);
  Vector sums = whole_;
  whole_fit_.resize(table_.predictors);
  engine.kernels().solve(table_.predictors, sums.data(), whole_fit_.data());
  whole_.resize(packed_size(table_.predictors));
}

void PartFits::leave_out_wild_rows(double* sizes) const {
  for (const std::size_t row : wild_) {
    sizes[row] = kInfinity;
  }
}

// A light ridge of all the rows holds the free directions at `move`, and further rounds take out
// its bias.
Vector PartFits::step(Vector sums, Vector move) const {
  constexpr double kLeastPivot = 1e-7;
  constexpr double kRidge = 1e-6;
  constexpr int kRounds = 4;
  const std::size_t p = table_.predictors;
  if (cholesky_factor(sums, p, kLeastPivot)) {
    engine_.kernels().solve(p, sums.data(), move.data());
    return move;
  }
  const Vector pull(sums.data() + packed_index(p, 0), sums.data() + packed_index(p, p));
  Vector held = whole_;
  std::transform(held.begin(), held.end(), sums.begin(), held.begin(),
                 [](double all, double part) { return part + kRidge * all; });
  const Matrix inverse = invert_factor(semidefinite_factor(held, p, kLeastPivot * kRidge));
  const auto solve = [&](const Vector& target) {
    Vector solution = move;
    for (int round = 0; round < kRounds; ++round) {
      Vector drawn = target;
      add_scaled(drawn, kRidge, times_packed(whole_, solution).data());
      Vector half(p);
      for (std::size_t j = 0; j < p; ++j) {
        half[j] = std::inner_product(drawn.begin(), drawn.end(), inverse.column(j), 0.0);
      }
      solution = multiply(inverse, half.data());
    }
    return solution;
  };
  // The data's rounding pulls along the free directions, which the part's fitted values do not.
  return solve(times_packed(sums, solve(pull)));
}

Vector PartFits::refit(Vector coef, const Buffer& residuals, double limit) const {
  const Vector sums =
      cross_products(table_, residuals.data(), std::min(limit, kAnyFinite), engine_);
  add_scaled(coef, 1, step(sums, Vector(coef.size())).data());
  return coef;
}

Vector PartFits::refit_nearest(Vector coef, const double* distances, double limit) const {
  Buffer residuals = residuals_of(table_, coef, engine_);
  constexpr double kPenalty[2] = {kInfinity, 0};  // a branch would be mispredicted
  for (std::size_t i = 0; i < table_.rows; ++i) {
    residuals[i] += kPenalty[static_cast<int>(std::fabs(distances[i]) <= limit)];
  }
  return refit(std::move(coef), residuals, kAnyFinite);
}

}  // namespace trimreg
