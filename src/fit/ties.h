#ifndef TRIMREG_FIT_TIES_H
#define TRIMREG_FIT_TIES_H

#include <optional>

#include "fast/search.h"
#include "trimmed/levels.h"

namespace trimreg {

// Among fits of the same cost, the one with the most zero residuals is preferred. Both searches
// give such a fit if they find one with more zeros than `best`.

// Where `best` is exact. Repeated rows, or a small h, can put h rows on several planes.
std::optional<Candidate> fuller_exact_fit(const Problem& problem, Trimming trimming,
                                          const std::vector<Factor>& factors, const Candidate& best,
                                          Engine& engine);

// Where it is not. Such ties arise in small tables of rounded responses, and only those are
// searched.
std::optional<Candidate> fuller_tied_fit(const Problem& problem, Trimming trimming,
                                         const Candidate& best, Engine& engine);

}  // namespace trimreg

#endif
