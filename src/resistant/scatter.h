#ifndef TRIMREG_RESISTANT_SCATTER_H
#define TRIMREG_RESISTANT_SCATTER_H

#include <functional>

#include "resistant/medians.h"

namespace trimreg {

enum class ScatterMethod { kRmvn, kRfch, kFch, kMba, kDgk, kMb };

struct ScatterOptions {
  ScatterMethod method = ScatterMethod::kRmvn;
  // The chi-squared quantile with a degree of freedom for each column; called on this thread.
  std::function<double(double)> chi_squared_quantile;
};

// In the user's units. If the scatter is singular, only `dependent_columns` and `rows` are set.
struct Scatter {
  Vector centre;
  Matrix covariance;
  Vector distances;  // not squared
  bool from_dgk = false;
  std::size_t rows = 0;  // behind the estimate
  std::vector<std::size_t> dependent_columns;
};

// Olive and Hawkins' concentration estimators of location and scatter.
Scatter robust_scatter(Points points, const ScatterOptions& options, Engine& engine);

}  // namespace trimreg

#endif
