#include "partitioned/unlike_fits.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace trimreg {

bool UnlikeFits::admit(const Vector& coef) {
  constexpr double kClearOfRounding = 100;
  Member fit{residuals_of(rounds_.sample(), coef, engine_),
             std::max(rounds_.sample_quantile(coef, share_),
                      kClearOfRounding * zero_cutoff(rounding_(coef)))};
  if (std::any_of(members_.begin(), members_.end(),
                  [&](const Member& member) { return are_alike(fit, member); })) {
    return false;
  }
  members_.push_back(std::move(fit));
  return true;
}

// Differences are capped at the limit, so that a few rows do not decide.
bool UnlikeFits::are_alike(const Member& a, const Member& b) const {
  constexpr double kSampleError = 4;  // in limits * sqrt(p / n)
  const TableView sample = rounds_.sample();
  const double limit = std::min(a.limit, b.limit);
  double squares = 0;
  double weight = 0;
  for (std::size_t i = 0; i < sample.rows; ++i) {
    if (std::min(std::fabs(a.residuals[i]), std::fabs(b.residuals[i])) <= limit) {
      const double difference = std::min(limit, std::fabs(a.residuals[i] - b.residuals[i]));
      squares += sample.weight(i) * difference * difference;
      weight += sample.weight(i);
    }
  }
  const double error = limit * std::min(0.5, kSampleError * rounds_.fit_error());
  return squares <= weight * error * error;
}

}  // namespace trimreg
