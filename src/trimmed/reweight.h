#ifndef TRIMREG_TRIMMED_REWEIGHT_H
#define TRIMREG_TRIMMED_REWEIGHT_H

#include <functional>

#include "trimmed/concentrate.h"
#include "trimmed/problem.h"
#include "trimmed/subset_fit.h"

namespace trimreg {

enum class Reweighting { kIterated, kClassic, kNone };

struct ReweightOptions {
  Reweighting kind = Reweighting::kIterated;
  // A final fit that does not follow from the start must keep this many rows. 0 allows none.
  double covered = 0;
  // Student's quantile for a probability and degrees of freedom; called on the calling thread.
  std::function<double(double, double)> t_quantile;
};

// In the table's units. The covariance of `coef` is scale^2 F F' / truncation.
struct Reweighted {
  Vector coef;
  RowMask kept;
  Matrix inverse_factor;  // F; empty where no least-squares fit was made
  double scale = 0;       // exactly 0 where the kept rows fit to rounding
  double truncation = 1;  // the variance of a standard normal within the cutoff
};

// The size of a residual that is only rounding, for a typical one of the rows nearest this fit.
double rounding_near(const Problem& problem, double covered, const Vector& coef, Engine& engine);

bool is_rounding(double typical_residual, double rounding);

// Whether squares that sum to this, over so many rows, are only rounding.
bool is_rounding(double sum_of_squares, std::size_t rows, double rounding);

// The residual size up to which reweighting first keeps a row.
double first_cutoff(Reweighting kind, double raw_scale, double rounding);

// A `raw_scale` of 0 means an exact fit: then exactly the rows on it are kept, whatever the kind.
Reweighted reweight(TableView table, const Vector& start, double raw_scale, double rounding,
                    const ReweightOptions& options, Engine& engine);

}  // namespace trimreg

#endif
