#ifndef TRIMREG_FIT_TIES_H
#define TRIMREG_FIT_TIES_H

#include <optional>

#include "fast/search.h"
#include "trimmed/levels.h"

namespace trimreg {

// Among fits of the same cost, the one with the most zero residuals is preferred. This gives such a
// fit, if it finds one that beats `best`. `rounding` is the size of a residual that is no more.
std::optional<Candidate> preferred_tie(const Problem& problem, Trimming trimming,
                                       const std::vector<Factor>& factors, const Candidate& best,
                                       double rounding, Engine& engine);

// Its first step where `best` is exact. Repeated rows, or a small h, can put h rows on several
// planes.
std::optional<Candidate> fuller_exact_fit(const Problem& problem, Trimming trimming,
                                          const std::vector<Factor>& factors, const Candidate& best,
                                          Engine& engine);

// The fixed point that these coefficients lead to, if it is clearly cheaper, and otherwise they.
Candidate settle_unless_tied(TableView table, Trimming trimming, Vector coef, Engine& engine);

// What counts as a tie with some fit.
struct Tie {
  double cost = 0;  // the most
  double zero = 0;  // the largest residual that is none
  double far = 0;   // beyond this, residuals are all alike
  bool exact = false;
};

// Moves each level that weighs at most `most_weight` to the tied effect with the most zero
// residuals, and of those to the one nearest its median row. Nothing if none moves. The model may
// not be able to move one level alone, so the result must be checked.
std::optional<Vector> slide_levels(const Problem& problem, Trimming trimming, const Factor& factor,
                                   double most_weight, const Vector& best, Tie tie, Engine& engine);

}  // namespace trimreg

#endif
