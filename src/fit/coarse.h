#ifndef TRIMREG_FIT_COARSE_H
#define TRIMREG_FIT_COARSE_H

#include <optional>

#include "trimmed/concentrate.h"
#include "trimmed/problem.h"

namespace trimreg {

// L1 and minimax fits often tie, and the last digits of the table then steer their search. A change
// of units changes those digits. So the search runs on a table that is rounded to about seven
// digits, and is the same in any units; its result is then moved to the true table.

// Nothing where that would gain nothing, or lose too much.
std::optional<Table> coarse_table(const Problem& problem, Trimming trimming);

struct Refined {
  Candidate fit;
  bool blurred = false;  // the rounding was not small beside the residuals
};

// The fit to `table` that rests on the same rows as `coef` does on `coarse`.
Refined refine_fit(TableView table, TableView coarse, Trimming trimming, Vector coef,
                   Engine& engine);

}  // namespace trimreg

#endif
