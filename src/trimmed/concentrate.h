#ifndef TRIMREG_TRIMMED_CONCENTRATE_H
#define TRIMREG_TRIMMED_CONCENTRATE_H

#include <utility>

#include "trimmed/band.h"
#include "trimmed/criterion.h"
#include "trimmed/table.h"

namespace trimreg {

struct Candidate {
  Vector coef;
  double cost = kInfinity;
};

inline void keep_cheaper(Candidate& best, Candidate rival) {
  if (rival.cost < best.cost) {
    best = std::move(rival);
  }
}

// The criterion at these coefficients. NaN residuals rank as infinite.
double trimmed_cost(TableView table, Trimming trimming, const Vector& coef, Engine& engine);

// One C-step: the criterion's own fit (least squares, L1 or minimax) on the rows nearest to this
// fit. The cost is theirs.
Candidate c_step(TableView table, Trimming trimming, Vector coef, Engine& engine);

// C-steps until nothing moves. It works from cross-products; see `settle` for full accuracy.
Candidate concentrate(TableView table, Trimming trimming, Vector coef, Engine& engine);

struct Move {
  Vector step;
  double cost_before = kInfinity;
  double cost_after = kInfinity;  // at most
  bool settled = true;            // the step is too small to matter
};

// One C-step, and all of them, on an LTS band whose other rows are held elsewhere.
Move c_step(const BandRows& band, Engine& engine);
Move concentrate(const BandRows& band, const Vector& start, Engine& engine);

// A fixed point of the C-step whose rows have full rank, solved to full accuracy.
Candidate settle(TableView table, Trimming trimming, Candidate start, Engine& engine);

}  // namespace trimreg

#endif
