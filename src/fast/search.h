#ifndef TRIMREG_FAST_SEARCH_H
#define TRIMREG_FAST_SEARCH_H

#include "trimmed/concentrate.h"

namespace trimreg {

struct SearchOptions {
  std::size_t starts = 500;
  int steps = 2;  // C-steps from every start before any is dropped; 0 for plain resampling
  Random random;
};

struct SearchResult {
  Candidate best;
  bool optimal = false;
};

// FAST-LTS and its likes for LTA and LMS, or an exact solution where one is as quick.
SearchResult fast_search(TableView table, Trimming trimming, const SearchOptions& options,
                         Engine& engine);

}  // namespace trimreg

#endif
