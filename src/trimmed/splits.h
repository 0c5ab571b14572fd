#ifndef TRIMREG_TRIMMED_SPLITS_H
#define TRIMREG_TRIMMED_SPLITS_H

#include "trimmed/subset_fit.h"

namespace trimreg {

// A division of the rows into good ones and outliers, with the fit and the scale of the good ones.
struct Split {
  const Vector& coef;
  const RowMask& kept;
  double scale = 0;
};

// A limit that takes in the residuals that equal it, whichever way they were rounded.
inline double with_ties(double limit, double scale) { return limit + 1e-8 * scale; }

// `start`, and fits to the lowest and to the highest majority of the rows where those stand apart.
std::vector<Vector> rival_starts(TableView table, Trimming majority, const Vector& start,
                                 double scale, Engine& engine);

// How far the log-likelihood of `rival` passes that of `first`, beyond what chance would give. Good
// rows have normal residuals. The outliers' sizes are normal too, with their own mean and at least
// the good rows' spread.
double lead_over(TableView table, Split first, Split rival, Engine& engine);

}  // namespace trimreg

#endif
