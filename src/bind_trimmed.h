#ifndef TRIMREG_BIND_TRIMMED_H
#define TRIMREG_BIND_TRIMMED_H

#include <Rcpp.h>

#include "fit/trimmed_fit.h"

namespace trimreg {

// From the list that R's fit_plan() makes.
FitOptions as_fit_options(const Rcpp::List& plan);

Rcpp::List as_list(const TrimmedFit& fit, const Problem& problem, const FitOptions& options,
                   const Engine& engine);

}  // namespace trimreg

#endif
