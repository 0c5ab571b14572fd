#include "sweep/moments.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

namespace trimreg {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

// Calls use(index of the cross-product, place, digit).
template <class Use>
void for_each_digit(const ExactVector& row, double weight, Use use) {
  for (std::size_t j = 0; j < row.size(); ++j) {
    const Dyadic weighted = Dyadic(weight) * row[j];
    for (std::size_t k = 0; k <= j; ++k) {
      for (const auto& [place, digit] : (weighted * row[k]).digits()) {
        use(packed_index(j, k), place, digit);
      }
    }
  }
}

// 2^(16 * steps), where anything tiny is 0.
double half_digit_power(int steps) {
  constexpr int kMostSteps = 16;
  static const auto powers = [] {
    std::array<double, 2 * kMostSteps + 1> table{};
    for (int k = 1; k <= 2 * kMostSteps; ++k) {
      table[k] = std::ldexp(1.0, Dyadic::kDigitBits / 2 * (k - kMostSteps));
    }
    return table;
  }();
  return powers[std::clamp(steps, -kMostSteps, kMostSteps) + kMostSteps];
}

// Of the terms' places from `first` on.
void add_up(const SetJudge::Term* terms, std::size_t count, std::size_t first, Vector& sum) {
  std::fill(sum.begin(), sum.end(), 0);
  for (std::size_t t = 0; t < count; ++t) {
    add_scaled(sum, terms[t].factor, terms[t].record + first);
  }
}

}  // namespace

Moments::Moments(const ExactRows& rows, const Vector& first, double covered, bool weighted,
                 std::size_t terms, Context& context)
    : margins_(rows.predictors() + 1) {
  const auto weight = [&](std::size_t i) { return weighted ? rows.weight(i) : 1; };
  std::vector<std::set<int>> used(packed_size(order()));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    checkpoint_at(i, context);
    for_each_digit(rows.row(i), weight(i),
                   [&](std::size_t product, int place, double) { used[product].insert(place); });
  }
  for (const std::set<int>& places : used) {
    starts_.push_back(places_.size());
    places_.insert(places_.end(), places.begin(), places.end());
  }
  starts_.push_back(places_.size());

  rounded_ = Matrix((kProducts + used.size() + 1) / 2 * 2, rows.size());
  digits_ = Matrix((places_.size() + 1) / 2 * 2, rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    checkpoint_at(i, context);
    rounded_(kWeight, i) = weight(i);
    for_each_digit(rows.row(i), weight(i), [&](std::size_t product, int place, double digit) {
      const int* places = places_.data();
      const int* at =
          std::lower_bound(places + starts_[product], places + starts_[product + 1], place);
      digits_(at - places, i) = digit;
    });
  }
  round_rows(rows, first, covered, terms, context);
}

void Moments::round_rows(const ExactRows& rows, const Vector& first, double covered,
                         std::size_t terms, Context& context) {
  constexpr double kFar = 256;
  const std::size_t p = rows.predictors();
  const Dyadic one(1);
  ExactVector shear;
  for (const double coefficient : first) {
    shear.emplace_back(std::isfinite(coefficient) ? -coefficient : 0);
  }
  shear.push_back(one);
  const double error = 4 * static_cast<double>(order() * (terms + 4 * order() + 16)) * kEpsilon;
  Vector values(order());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    checkpoint_at(i, context);
    values[p] = ratio(dot(rows.row(i), shear), one);
    bool near = std::fabs(values[p]) * std::sqrt(covered) <= kFar;
    for (std::size_t j = 0; j < p; ++j) {
      values[j] = ratio(rows.row(i)[j], one);
      near = near && std::fabs(values[j]) <= kFar;
    }
    for (std::size_t j = 0; near && j <= p; ++j) {
      for (std::size_t k = 0; k <= j; ++k) {
        rounded_(kProducts + packed_index(j, k), i) = rounded_(kWeight, i) * values[j] * values[k];
      }
      margins_[j] += error * rounded_(kProducts + packed_index(j, j), i) + 0x1p-300;
    }
  }
}

SetJudge::SetJudge(const Moments& moments, Leader& leader)
    : moments_(moments),
      leader_(leader),
      sum_(moments.digits().rows()),
      packed_(packed_size(moments.order())),
      tops_(moments.order()) {}

// With the cutoff taken off their last entry, the cross-products are positive definite only if
// least squares costs more than the cutoff.
bool SetJudge::is_positive_definite() {
  for (std::size_t j = 0; j < moments_.order(); ++j) {
    const double pivot = packed_[packed_index(j, j)];
    if (!(pivot > 0)) {
      return false;
    }
    for (std::size_t i = j + 1; i < moments_.order(); ++i) {
      const double multiple = packed_[packed_index(i, j)] / pivot;
      for (std::size_t k = j + 1; k <= i; ++k) {
        packed_[packed_index(i, k)] -= multiple * packed_[packed_index(k, j)];
      }
    }
  }
  return true;
}

bool SetJudge::rules_out(const Term* terms, std::size_t count) {
  add_up(terms, count, Moments::kProducts, packed_);
  for (std::size_t j = 0; j < moments_.order(); ++j) {
    packed_[packed_index(j, j)] -= moments_.margins()[j];
  }
  packed_.back() -= leader_.cutoff();
  return is_positive_definite();
}

void SetJudge::offer(const Term* terms, std::size_t count) {
  if (leader_.cutoff() > 0) {
    add_up(terms, count, 0, sum_);
    if (!digits_exceed_cutoff()) {
      offer_exactly(terms, count);
    }
  }
}

// Each column is scaled by the leading digit of its own sum of squares, so nothing overflows, and
// rows outside the set leave no error behind.
bool SetJudge::digits_exceed_cutoff() {
  const std::vector<std::size_t>& starts = moments_.starts_;
  const std::vector<int>& places = moments_.places_;
  const std::size_t order = moments_.order();
  const double error = 64 * static_cast<double>(order * order) * kEpsilon;
  for (std::size_t j = 0; j < order; ++j) {
    std::size_t end = starts[packed_index(j, j) + 1];
    while (end > starts[packed_index(j, j)] && sum_[end - 1] == 0) {
      --end;
    }
    tops_[j] = end > 0 ? places[end - 1] : 0;
    for (std::size_t k = 0; k <= j; ++k) {
      const std::size_t product = packed_index(j, k);
      double total = 0;
      for (std::size_t at = starts[product]; at < starts[product + 1]; ++at) {
        total += sum_[at] * half_digit_power(2 * places[at] - tops_[j] - tops_[k]);
      }
      packed_[product] = total;
    }
    // A predictor that is 0 on the whole set plays no part.
    double& diagonal = packed_[packed_index(j, j)];
    diagonal = diagonal == 0 && j + 1 < order ? 1 : diagonal * (1 - error);
  }
  packed_.back() -= std::ldexp(leader_.cutoff(), -Dyadic::kDigitBits * tops_.back());
  return is_positive_definite();
}

void SetJudge::offer_exactly(const Term* terms, std::size_t count) {
  const std::vector<std::size_t>& starts = moments_.starts_;
  const std::size_t p = moments_.order() - 1;
  const Term last = terms[count - 1];
  const bool whole = std::fabs(last.factor) == 1;
  add_up(terms, whole ? count : count - 1, 0, sum_);
  const auto number = [&](const double* record, std::size_t product) {
    Dyadic total;
    for (std::size_t at = starts[product]; at < starts[product + 1]; ++at) {
      total = total + Dyadic(record[at], Dyadic::kDigitBits * moments_.places_[at]);
    }
    return total;
  };
  std::vector<ExactVector> gram(p + 1, ExactVector(p + 1));
  for (std::size_t j = 0; j <= p; ++j) {
    for (std::size_t k = 0; k <= j; ++k) {
      gram[j][k] = number(sum_.data(), packed_index(j, k));
      if (!whole) {
        gram[j][k] = gram[j][k] + Dyadic(last.factor) * number(last.record, packed_index(j, k));
      }
      gram[k][j] = gram[j][k];
    }
  }
  Dyadic divisor(1);
  Vector norms(p + 1);
  for (std::size_t j = 0; j <= p; ++j) {
    const int half = gram[j][j].order() / 2;
    norms[j] = std::ldexp(std::sqrt(ratio(gram[j][j], Dyadic(1, 2 * half))), half);
  }
  ExactVector column(p + 1);
  for (std::size_t j = 0; j < p; ++j) {
    if (gram[j][j].sign() != 0) {
      std::transform(gram.begin(), gram.end(), column.begin(),
                     [j](const ExactVector& row) { return row[j]; });
      eliminate(gram, column, j, divisor);
    }
  }
  if (const double cost = ratio(gram[p][p], divisor); cost < leader_.cutoff()) {
    Vector coef(p);
    for (std::size_t j = 0; j < p; ++j) {
      coef[j] = ratio(gram[j][p], divisor);
      norms[p] += std::fabs(coef[j]) * norms[j];
    }
    leader_.offer(coef, cost, norms[p]);
  }
}

}  // namespace trimreg
