#ifndef TRIMREG_CERTIFY_ROW_SEARCH_H
#define TRIMREG_CERTIFY_ROW_SEARCH_H

// Searches among rows. They are an algorithm of their own on small data, and they end the boxes
// that splitting does not.

#include "certify/proof_rows.h"
#include "certify/subproblem.h"

namespace trimreg {

// Memory grows with the square of the number of open rows.
constexpr std::size_t kMostOpenRows = 2000;

// Every way to fill the coverage from the open rows, each fitted by least squares. A part of a
// subset costs no more than the whole, which prunes most.
void push_subsets(const Goal& goal, const RowSides& sides, double bound, Stack& stack);

// Some LTA optimum passes through p rows, and some LMS optimum is equally far from p + 1.
void push_vertices(const Goal& goal, const RowSides& sides, double bound, Stack& stack);

inline void push_row_search(const Goal& goal, const RowSides& sides, double bound, Stack& stack) {
  (goal.criterion() == Criterion::kLts ? push_subsets : push_vertices)(goal, sides, bound, stack);
}

// Whether such a search could try at most about 2^bits fits. `share` of the open weight is covered.
bool row_search_fits(const Goal& goal, std::size_t open, double share, double bits);

}  // namespace trimreg

#endif
