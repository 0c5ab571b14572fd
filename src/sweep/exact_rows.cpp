#include "sweep/exact_rows.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace trimreg {
namespace {

int median_order(const std::vector<ExactVector>& rows, std::size_t j) {
  std::vector<int> orders;
  for (const ExactVector& row : rows) {
    if (row[j].sign() != 0) {
      orders.push_back(row[j].order());
    }
  }
  std::sort(orders.begin(), orders.end());
  return orders.empty() ? 0 : orders[(orders.size() - 1) / 2];
}

}  // namespace

void Leader::offer(const Vector& coef, double cost, double magnitude) {
  constexpr double kBelowTies = 1 - 1e-10;  // so that doubles can turn away a fit that ties
  const double size = std::sqrt(cost) + std::numeric_limits<double>::epsilon() * magnitude;
  keep_cheaper(cheapest, {coef, cost * kBelowTies});
  keep_cheaper(safest, {coef, size * size * kBelowTies});
}

std::size_t user_column(const Problem& problem, std::size_t j) {
  const std::vector<std::size_t>& kept = problem.kept_columns();
  return j < kept.size() ? kept[j] : problem.data().columns;
}

MergedRows merge_repeats(const Problem& problem) {
  const Dataset& data = problem.data();
  const auto precedes = [&](std::size_t a, std::size_t b) {
    for (std::size_t j = data.columns + 1; j-- > 0;) {
      if (data.column(j)[a] != data.column(j)[b]) {
        return data.column(j)[a] < data.column(j)[b];
      }
    }
    return data.weights != nullptr && data.weights[a] < data.weights[b];
  };
  RowList order(data.rows);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), precedes);
  MergedRows merged;
  for (const std::size_t row : order) {
    if (merged.rows.empty() || precedes(merged.rows.back(), row)) {
      merged.rows.push_back(row);
      merged.weights.push_back(0);
    }
    merged.weights.back() += data.case_weights != nullptr ? data.case_weights[row] : 1;
  }
  return merged;
}

ExactRows::ExactRows(const Problem& problem, MergedRows merged, double cutoff, Context& context)
    : problem_(problem), merged_(std::move(merged)), rows_(merged_.rows.size()) {
  const std::size_t p = problem.kept_columns().size();
  const double* precisions = problem.data().weights;
  const Dyadic table_unit(problem.residual_unit());
  for (std::size_t j = 0; j <= p; ++j) {
    const Dyadic centre(problem.centres()[user_column(problem, j)]);
    for (std::size_t i = 0; i < size(); ++i) {
      checkpoint_at(i, context);
      const Dyadic root(precisions != nullptr ? std::sqrt(precisions[merged_.rows[i]]) : 1);
      rows_[i].push_back(root * (Dyadic(original(i, j)) - centre));
    }
    exponents_.push_back(j < p
                             ? median_order(rows_, j)
                             : table_unit.order() + std::clamp(std::ilogb(cutoff) / 2, -400, 400));
    const Dyadic scale(1, -exponents_[j]);
    for (std::size_t i = 0; i < size(); ++i) {
      checkpoint_at(i, context);
      rows_[i][j] = rows_[i][j] * scale;
    }
  }
  cost_ratio_ = ratio(table_unit * table_unit, Dyadic(1, 2 * exponents_[p]));
}

double ExactRows::original(std::size_t i, std::size_t j) const {
  return problem_.data().column(user_column(problem_, j))[merged_.rows[i]];
}

double ExactRows::unit() const { return std::ldexp(1.0, exponents_.back()); }

Vector ExactRows::coef_from_table(const Vector& coef) const {
  const Vector slopes = problem_.to_user(coef).slopes;
  Vector own(coef.size());
  for (std::size_t j = 0; j < own.size(); ++j) {
    own[j] = std::ldexp(slopes[user_column(problem_, j)], exponents_[j] - exponents_.back());
  }
  return own;
}

// A table's predictor mixes only the columns up to its own, so this is a back substitution.
Vector ExactRows::coef_to_table(Vector coef) const {
  Vector solved(coef.size());
  for (std::size_t j = coef.size(); j-- > 0;) {
    Vector axis(coef.size());
    axis[j] = 1;
    const Vector image = coef_from_table(axis);
    solved[j] = coef[j] / image[j];
    add_scaled(coef, -solved[j], image.data());
  }
  return solved;
}

}  // namespace trimreg
