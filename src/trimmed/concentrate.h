#ifndef TRIMREG_TRIMMED_CONCENTRATE_H
#define TRIMREG_TRIMMED_CONCENTRATE_H

#include "trimmed/table.h"

namespace trimreg {

struct Candidate {
  Vector coef;
  double cost = kInfinity;
};

// The sum of the `covered` smallest squared residuals.
double trimmed_cost(TableView table, std::size_t covered, const Vector& coef, Engine& engine);

// One C-step: least squares on the `covered` rows nearest to this fit. The cost is theirs.
Candidate c_step(TableView table, std::size_t covered, Vector coef, Engine& engine);

// C-steps until nothing moves. It works from cross-products; see `settle` for full accuracy.
Candidate concentrate(TableView table, std::size_t covered, Vector coef, Engine& engine);

// A fixed point of the C-step whose rows have full rank, solved to the accuracy of QR.
Candidate settle(TableView table, std::size_t covered, Candidate start, Engine& engine);

}  // namespace trimreg

#endif
