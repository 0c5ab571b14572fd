#ifndef TRIMREG_TRIMMED_SUBSET_FIT_H
#define TRIMREG_TRIMMED_SUBSET_FIT_H

#include "trimmed/criterion.h"
#include "trimmed/running_sums.h"

namespace trimreg {

// A level moved further than this, in a table's units, leaves the others too few digits.
constexpr double kLongestMove = 1e12;

struct SubsetFit {
  Vector coef;
  Matrix inverse_factor;  // upper-triangular F, with F F' = (X'WX)^-1 for case weights W
  std::size_t rows = 0;
  double weight = 0;  // of those rows
  double rss = 0;
  double gain = 0;      // how much lower that is than at the start
  bool seated = false;  // the subset gained rows
};

// Least squares on a subset, as a correction to a nearby fit: by Cholesky where that is as accurate
// as QR, else by QR. For each direction that the subset leaves free, it gains the median of the
// rows that depend on that direction. A series of fits to like subsets can share `running`.
SubsetFit fit_subset(TableView table, RowMask& subset, Vector start, Engine& engine,
                     RunningSums* running = nullptr);

// The same on the rows that a fit covers.
SubsetFit fit_covered(TableView table, Trimming trimming, const Vector& coef, Engine& engine);

// Adds such a row for each free direction and moves the fit through it. Returns whether it did.
bool seat_free_directions(TableView table, RowMask& subset, Vector& coef, Engine& engine);

}  // namespace trimreg

#endif
