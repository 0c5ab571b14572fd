#ifndef TRIMREG_FIT_TRIMMED_FIT_H
#define TRIMREG_FIT_TRIMMED_FIT_H

#include <optional>

#include "fast/search.h"
#include "fit/certify.h"
#include "trimmed/reweight.h"

namespace trimreg {

struct FitOptions {
  Trimming trimming;
  double scale_factor = 1;  // turns the typical covered residual into a standard deviation
  SearchOptions search;
  std::optional<CertifyOptions> proof;
  ReweightOptions reweighting;
};

// In the user's units.
struct TrimmedFit {
  UserFit raw;
  double objective = 0;
  std::optional<double> lower_bound;
  std::optional<double> probable_bound;  // in its place, where that is all the search gives
  bool optimal = false;
  Ending ending = Ending::kProved;  // of the proof, if one was asked for
  double relaxed_objective = 0;     // on the tolerance's reduced coverage, if it has one
  double raw_scale = 0;

  UserFit reweighted;
  RowMask kept;
  double scale = 0;
  Matrix inverse_factor;  // F, with F F' = (X'WX)^-1 on the kept rows; empty if not reweighted
  double truncation = 1;
};

// The search alone, in the table's units.
Candidate search_raw_fit(const Problem& problem, const FitOptions& options, Engine& engine);

// What a search found, with ties broken and each factor level on its majority.
Vector seated_raw_fit(const Problem& problem, const FitOptions& options, SearchResult search,
                      Engine& engine);

// The whole job: search, prove if asked, then reweight.
TrimmedFit fit_trimmed(const Problem& problem, const FitOptions& options, Engine& engine);

}  // namespace trimreg

#endif
