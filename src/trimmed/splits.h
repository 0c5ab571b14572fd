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

// `start`, and fits to the lowest and to the highest majority of the rows where those stand apart.
std::vector<Vector> rival_starts(TableView table, Trimming majority, const Vector& start,
                                 double scale, Engine& engine);

// How much higher the log-likelihood of `rival` is, if the residuals of each group are normal, and
// the outliers' have their own mean and at least the good rows' spread.
double split_gain(TableView table, Split first, Split rival, Engine& engine);

}  // namespace trimreg

#endif
