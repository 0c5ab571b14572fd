#ifndef TRIMREG_RESISTANT_REGRESSION_H
#define TRIMREG_RESISTANT_REGRESSION_H

#include "fast/search.h"
#include "resistant/medians.h"
#include "trimmed/reweight.h"

namespace trimreg {

// kSimple needs the first column to be the intercept.
enum class ResistantMethod { kHbreg, kSimple, kClts, kMba };

enum class Source { kLeastSquares, kMedian, kBall, kMedianAttractor, kSearch };

struct ResistantOptions {
  ResistantMethod method = ResistantMethod::kHbreg;
  std::size_t covered = 0;
  double scale_factor = 1;  // turns the root mean covered square into a standard deviation
  Points variables;         // those from which the predictors were made
  SearchOptions search;
  ReweightOptions flagging;
};

struct Entry {
  Source source = Source::kLeastSquares;
  Vector coef;
  double cost = kInfinity;  // by the method's criterion
};

// In the user's units, except that the entries' coefficients are in the table's.
struct ResistantFit {
  std::vector<Entry> entries;
  std::size_t winner = 0;
  UserFit fit;
  RowMask kept;  // by reweighting from the winner, which leaves the coefficients alone
  double scale = 0;
  Matrix inverse_factor;  // F, with F F' = (X'WX)^-1; empty unless least squares won
};

// Olive and Hawkins' estimators: each picks one of a few cheap candidate fits.
ResistantFit fit_resistant(const Problem& problem, const ResistantOptions& options, Engine& engine);

}  // namespace trimreg

#endif
