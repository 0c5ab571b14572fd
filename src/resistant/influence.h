#ifndef TRIMREG_RESISTANT_INFLUENCE_H
#define TRIMREG_RESISTANT_INFLUENCE_H

#include "trimmed/problem.h"
#include "trimmed/subset_fit.h"

namespace trimreg {

// A fit, for each row of a problem.
struct FittedRows {
  const double* residuals = nullptr;  // of one observation, in units of its standard deviation
  const double* copies = nullptr;     // the observations that a row stands for, or null for one
  RowMask kept;                       // the rows that were fitted
};

struct Influence {
  Vector leverages;  // of one observation, against the kept rows
  Vector pena;
};

// Pena's statistic sums the squared changes in a row's fitted value as each kept row is deleted.
// With q the rows made orthonormal, that is q' M q for one p by p matrix M.
Influence measure_influence(const Problem& problem, FittedRows fit, Engine& engine);

}  // namespace trimreg

#endif
