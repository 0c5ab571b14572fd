#include <algorithm>
#include <cmath>

#include "bind_common.h"

namespace {

// The number of values before the first that is not finite.
std::size_t finite_run(const double* values, std::size_t size) {
  static const trimreg::Kernels& kernels = *trimreg::available_kernels().back();
  if (kernels.count_at_most({values, size, true}, trimreg::kAnyFinite) == size) {
    return size;
  }
  return std::find_if(values, values + size, [](double v) { return !std::isfinite(v); }) - values;
}

bool is_plain(SEXP column, R_xlen_t rows) {
  if ((TYPEOF(column) != REALSXP && TYPEOF(column) != INTSXP) || Rf_xlength(column) != rows ||
      Rf_isObject(column) != 0 || Rf_isArray(column) != 0) {
    return false;
  }
  if (TYPEOF(column) == INTSXP) {
    const int* values = INTEGER_RO(column);
    return std::find(values, values + rows, NA_INTEGER) == values + rows;
  }
  return finite_run(REAL_RO(column), rows) == static_cast<std::size_t>(rows);
}

}  // namespace

// The position of the first value that is not finite, or 0.
// [[Rcpp::export(rng = false)]]
double cpp_first_non_finite(SEXP values) {
  const auto size = static_cast<std::size_t>(Rf_xlength(values));
  const std::size_t run = finite_run(REAL_RO(values), size);
  return run == size ? 0 : static_cast<double>(run + 1);
}

// The design matrix for a response and predictors that are all finite numeric vectors, or NULL.
// [[Rcpp::export(rng = false)]]
SEXP cpp_bind_plain_columns(const Rcpp::List& columns, bool intercept) {
  const R_xlen_t rows = Rf_xlength(columns[0]);
  if (rows == 0 || !std::all_of(columns.begin(), columns.end(),
                                [rows](SEXP column) { return is_plain(column, rows); })) {
    return R_NilValue;
  }
  const int count = static_cast<int>(columns.size()) - (intercept ? 0 : 1);
  Rcpp::NumericMatrix x(Rcpp::no_init(static_cast<int>(rows), count));
  double* out = std::fill_n(x.begin(), intercept ? rows : 0, 1.0);
  for (R_xlen_t j = 1; j < columns.size(); ++j) {
    SEXP column = columns[j];
    out = TYPEOF(column) == INTSXP ? std::copy_n(INTEGER_RO(column), rows, out)
                                   : std::copy_n(REAL_RO(column), rows, out);
  }
  return x;
}
