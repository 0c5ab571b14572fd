#ifndef TRIMREG_FIT_CANCELLED_H
#define TRIMREG_FIT_CANCELLED_H

#include <optional>

#include "trimmed/concentrate.h"
#include "trimmed/problem.h"

namespace trimreg {

// Fill values in two predictors can cancel, and swallow the response as they do, so that their row
// seems to fit. If this fit covers such a row, this is the table without those that lie so far out.
std::optional<Table> without_cancelled_rows(const Problem& problem, Trimming trimming,
                                            const Candidate& fit, Engine& engine);

}  // namespace trimreg

#endif
