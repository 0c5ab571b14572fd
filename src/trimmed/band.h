#ifndef TRIMREG_TRIMMED_BAND_H
#define TRIMREG_TRIMMED_BAND_H

#include <optional>

#include "trimmed/criterion.h"
#include "trimmed/table.h"

namespace trimreg {

// Sizes of residual. A band holds the rows in (low, high], and for LTA those up to `core` too.
struct BandEdges {
  double core = 0;
  double low = 0;
  double high = 0;
};

// A smaller problem with the same cost near one fit: the rows whose part in the cost may change,
// and a summary of the other covered rows. Its response is the residual, so zero is that fit.
//   LTS  needs the others' cross-products in `inner`, which the caller supplies.
//   LTA  merges those on each side of the fit into one weighted row, as their cost is linear.
//   LMS  only counts them.
struct BandRows {
  Table table;
  Trimming trimming;
  Vector inner;
};

// Nothing, if the threshold is not between the edges.
std::optional<BandRows> band_between(TableView table, Trimming trimming, const double* residuals,
                                     BandEdges edges, Engine& engine);

// A band with a small share of the rows, unless there are few or ties get in the way. `edges` are
// a guess, or 0, and are updated.
std::optional<BandRows> narrow_band(TableView table, Trimming trimming, const double* residuals,
                                    BandEdges& edges, Engine& engine);

}  // namespace trimreg

#endif
