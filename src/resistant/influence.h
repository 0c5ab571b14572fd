#ifndef TRIMREG_RESISTANT_INFLUENCE_H
#define TRIMREG_RESISTANT_INFLUENCE_H

#include "trimmed/problem.h"
#include "trimmed/subset_fit.h"

namespace trimreg {

// Least squares on the kept rows, from which it drops any that are remote.
SubsetFit fit_kept(const Problem& problem, RowMask& kept, Engine& engine);

struct InfluenceOptions {
  RowMask kept;                     // the rows that were fitted
  bool weights_are_counts = false;  // then the measures are those of one of a row's repeats
};

// For each row. A remote row has infinite leverage, and takes no part.
struct Influence {
  Vector leverages;  // against the kept rows
  Vector deleted;    // a kept row's residual from the fit without it; NaN if there is no such fit
  Vector pena;
};

// The problem's response holds a fit's residuals over its scale.
//
// Pena's statistic sums the squared changes in a row's fitted value as each kept row is deleted.
// With q the rows made orthonormal, that is q' M q for one p by p matrix M.
Influence measure_influence(const Problem& problem, InfluenceOptions options, Engine& engine);

}  // namespace trimreg

#endif
