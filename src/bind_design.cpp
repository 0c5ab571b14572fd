#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>
#include <optional>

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

// As model.frame() names the class, or null if the column has more attributes than its class needs.
const char* plain_class(SEXP column) {
  const std::size_t attributes = Rcpp::RObject(column).attributeNames().size();
  const R_xlen_t classes = Rf_xlength(Rf_getAttrib(column, R_ClassSymbol));
  if (Rf_isFactor(column) != 0) {
    const bool ordered = Rf_inherits(column, "ordered") != 0;
    if (attributes != 2 || classes != (ordered ? 2 : 1)) {
      return nullptr;
    }
    return ordered ? "ordered" : "factor";
  }
  if (attributes != (classes == 1 && Rf_inherits(column, "AsIs") != 0 ? 1 : 0)) {
    return nullptr;
  }
  switch (TYPEOF(column)) {
    case REALSXP:
    case INTSXP:
      return "numeric";
    case LGLSXP:
      return "logical";
    case STRSXP:
      return "character";
    default:
      return nullptr;
  }
}

// Whether this is a list of plain columns that have one length and are not empty.
bool are_plain(SEXP columns) {
  if (TYPEOF(columns) != VECSXP || Rf_length(columns) == 0) {
    return false;
  }
  const R_xlen_t rows = Rf_xlength(VECTOR_ELT(columns, 0));
  for (int j = 0; j < Rf_length(columns); ++j) {
    SEXP column = VECTOR_ELT(columns, j);
    if (Rf_xlength(column) != rows || plain_class(column) == nullptr) {
      return false;
    }
  }
  return rows > 0 && rows <= INT_MAX;
}

SEXP attribute(SEXP object, const char* name) { return Rf_getAttrib(object, Rf_install(name)); }

// A term that is one variable.
struct Term {
  SEXP values;
  SEXP coding;  // a matrix with a row for each level and named columns, or NULL for numbers
  SEXP label;

  [[nodiscard]] int width() const { return coding == R_NilValue ? 1 : Rf_ncols(coding); }
  [[nodiscard]] SEXP name(int k) const {
    return coding == R_NilValue ? label
                                : STRING_ELT(VECTOR_ELT(attribute(coding, "dimnames"), 1), k);
  }
};

// Nothing unless each predictor is a term of its own, and is a number or has a coding.
std::optional<std::vector<Term>> summed_terms(SEXP frame, SEXP codings) {
  SEXP terms = attribute(frame, "terms");
  SEXP labels = attribute(terms, "term.labels");
  SEXP factors = attribute(terms, "factors");
  const int variables = Rf_length(attribute(terms, "variables")) - 1;
  const auto coding_of = [codings](R_xlen_t j) {
    return codings == R_NilValue ? codings : VECTOR_ELT(codings, j);
  };
  for (int j = 1; j < variables; ++j) {
    if (std::strcmp(plain_class(VECTOR_ELT(frame, j)), "numeric") != 0 &&
        TYPEOF(coding_of(j)) != REALSXP) {
      return std::nullopt;
    }
  }
  std::vector<Term> sum;
  for (R_xlen_t k = 0; k < Rf_xlength(labels); ++k) {
    const int* involved = INTEGER_RO(factors) + k * variables;
    const R_xlen_t j = std::find(involved, involved + variables, 1) - involved;
    if (j == 0 || j == variables || std::count(involved, involved + variables, 0) < variables - 1) {
      return std::nullopt;
    }
    sum.push_back({VECTOR_ELT(frame, j), coding_of(j), STRING_ELT(labels, k)});
  }
  return sum;
}

double* copy_numbers(SEXP column, R_xlen_t rows, double* out) {
  if (TYPEOF(column) == REALSXP) {
    return std::copy_n(REAL_RO(column), rows, out);
  }
  const int* values = INTEGER_RO(column);
  return std::transform(values, values + rows, out,
                        [](int value) { return value == NA_INTEGER ? NA_REAL : value; });
}

double* copy_coded(SEXP column, const Rcpp::NumericMatrix& coding, R_xlen_t rows, double* out) {
  const unsigned first = TYPEOF(column) == LGLSXP ? 0 : 1;
  const int* codes = TYPEOF(column) == LGLSXP ? LOGICAL_RO(column) : INTEGER_RO(column);
  const auto levels = static_cast<unsigned>(coding.nrow());
  const double missing = NA_REAL;
  for (const double* values = coding.begin(); values != coding.end(); values += levels) {
    out = std::transform(codes, codes + rows, out, [=](int code) {
      const unsigned level = static_cast<unsigned>(code) - first;
      return level < levels ? values[level] : missing;
    });
  }
  return out;
}

}  // namespace

// The position of the first value that is not finite, or 0.
// [[Rcpp::export(rng = false)]]
double cpp_first_non_finite(SEXP values) {
  const auto size = static_cast<std::size_t>(Rf_xlength(values));
  const std::size_t run = finite_run(REAL_RO(values), size);
  return run == size ? 0 : static_cast<double>(run + 1);
}

// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_integer64_columns(SEXP columns) {
  std::vector<int> positions;
  for (int j = 0; TYPEOF(columns) == VECSXP && j < Rf_length(columns); ++j) {
    if (Rf_inherits(VECTOR_ELT(columns, j), "integer64") != 0) {
      positions.push_back(j + 1);
    }
  }
  return positions;
}

// [[Rcpp::export(rng = false)]]
bool cpp_are_plain(SEXP columns) { return are_plain(columns); }

// The model frame of these columns, before any row is left out, or NULL if they are not plain.
// [[Rcpp::export(rng = false)]]
SEXP cpp_plain_frame(SEXP columns, SEXP names, SEXP terms, SEXP row_names) {
  if (!are_plain(columns)) {
    return R_NilValue;
  }
  Rcpp::CharacterVector classes(Rf_length(columns));
  for (int j = 0; j < classes.size(); ++j) {
    classes[j] = plain_class(VECTOR_ELT(columns, j));
  }
  classes.attr("names") = names;
  Rcpp::RObject described(Rf_shallow_duplicate(terms));
  described.attr("predvars") = attribute(terms, "variables");
  described.attr("dataClasses") = classes;

  const int rows = Rf_length(VECTOR_ELT(columns, 0));
  const Rcpp::IntegerVector automatic{NA_INTEGER, -rows};
  Rcpp::RObject frame(Rf_shallow_duplicate(columns));
  frame.attr("names") = names;
  frame.attr("terms") = described;
  frame.attr("row.names") = Rf_length(row_names) == rows ? row_names : SEXP(automatic);
  frame.attr("class") = "data.frame";
  return frame;
}

// The model matrix for a sum of a frame's plain columns, or else NULL. `codings` is NULL, or has
// NULL or a matrix of contrasts for each of them.
// [[Rcpp::export(rng = false)]]
SEXP cpp_plain_matrix(SEXP frame, SEXP codings) {
  const auto terms = are_plain(frame) ? summed_terms(frame, codings) : std::nullopt;
  if (!terms) {
    return R_NilValue;
  }
  const int rows = Rf_length(VECTOR_ELT(frame, 0));
  const int first = Rf_asInteger(attribute(attribute(frame, "terms"), "intercept"));
  int width = first;
  for (const Term& term : *terms) {
    width += term.width();
  }
  Rcpp::NumericMatrix x(
      Rcpp::unwindProtect([&]() -> SEXP { return Rf_allocMatrix(REALSXP, rows, width); }));
  Rcpp::CharacterVector names(width, "(Intercept)");
  Rcpp::IntegerVector assign(width);
  double* out = std::fill_n(x.begin(), first * rows, 1.0);
  int column = first;
  int number = 0;
  for (const Term& term : *terms) {
    out = term.coding == R_NilValue ? copy_numbers(term.values, rows, out)
                                    : copy_coded(term.values, term.coding, rows, out);
    ++number;
    for (int k = 0; k < term.width(); ++k, ++column) {
      names[column] = term.name(k);
      assign[column] = number;
    }
  }
  const Rcpp::RObject row_names(Rf_getAttrib(frame, R_RowNamesSymbol));
  x.attr("dimnames") = Rcpp::List::create(row_names, names);
  x.attr("assign") = assign;
  return x;
}
