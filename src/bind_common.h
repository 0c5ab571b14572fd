#ifndef TRIMREG_BIND_COMMON_H
#define TRIMREG_BIND_COMMON_H

// Conversions shared by the bindings. Only the bind_* files include R's headers.

#include <Rcpp.h>

#include "fast/search.h"
#include "kernels/engine.h"
#include "trimmed/problem.h"

namespace trimreg {

// Builds R values. If R runs out of memory there, the C++ stack still unwinds and its threads end.
inline Rcpp::List safely(const std::function<SEXP()>& build) { return Rcpp::unwindProtect(build); }

// From the list that R's with_engine() makes.
Engine make_engine(const Rcpp::List& settings);

// From a list with the matrix `x`, `y`, and perhaps `weights` or `case_weights`, all of them
// doubles.
Dataset as_dataset(const Rcpp::List& data);

// From a list with `starts`, `steps` and `seed`.
SearchOptions as_search_options(const Rcpp::List& plan);

Rcpp::List as_list(const UserFit& fit);
Rcpp::NumericMatrix as_matrix(const Matrix& matrix);
// Positions that count from 1.
Rcpp::IntegerVector as_positions(const std::vector<std::size_t>& indices);

}  // namespace trimreg

#endif
