#ifndef TRIMREG_SWEEP_RESTRICTED_SLABS_H
#define TRIMREG_SWEEP_RESTRICTED_SLABS_H

#include "sweep/slab_system.h"
#include "trimmed/table.h"

namespace trimreg {

// A question about the fits that pass one of `offsets` above a row.
struct SlabQuestion {
  TableView table;
  Trimming trimming;
  std::size_t intercept = 0;
  Vector centre;   // a fit, near which the search starts
  Vector offsets;  // in rising order
  SlabSystem slabs;
  double sought = 0;    // a fit that costs less than this must not be missed
  double accepted = 0;  // a fit that costs less than this may be the answer
};

struct SlabAnswer {
  enum class Kind { kNone, kFound, kBlurred, kStopped };

  Kind kind = Kind::kNone;
  Vector coef;
};

SlabAnswer ask_at_row(const SlabQuestion& question, std::size_t row, Random random, Engine& engine);

}  // namespace trimreg

#endif
