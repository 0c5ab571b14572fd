#include "bind_common.h"

#include <algorithm>

namespace trimreg {
namespace {

const Kernels& kernels_of_width(std::size_t width) {
  static const std::vector<const Kernels*> available = available_kernels();
  for (const Kernels* kernels : available) {
    if (kernels->width == width) {
      return *kernels;
    }
  }
  return *available.back();
}

// An interrupt or an expired time limit becomes a C++ exception, and resumes in R once the stack
// has unwound.
void check_interrupt() {
  Rcpp::unwindProtect(
      [](void* /*data*/) {
        R_CheckUserInterrupt();
        return R_NilValue;
      },
      nullptr);
}

}  // namespace

Engine make_engine(const Rcpp::List& settings) {
  ContextOptions options;
  options.threads = Rcpp::as<int>(settings["threads"]);
  options.time_limit = Rcpp::as<double>(settings["time_limit"]);
  SEXP show_progress = settings["show_progress"];
  options.poll = [show_progress](const Progress& progress) {
    check_interrupt();
    if (show_progress != R_NilValue) {
      const Rcpp::Function show(show_progress);
      show(progress.stage, progress.fraction);
    }
  };
  return {options, kernels_of_width(Rcpp::as<std::size_t>(settings["kernel_width"]))};
}

Dataset as_dataset(const Rcpp::List& data) {
  SEXP x = data["x"];
  SEXP y = data["y"];
  const auto optional = [&data](const char* name) -> const double* {
    SEXP values = data.containsElementNamed(name) ? data[name] : R_NilValue;
    return values == R_NilValue ? nullptr : REAL_RO(values);
  };
  return {REAL_RO(x),
          REAL_RO(y),
          optional("weights"),
          static_cast<std::size_t>(Rf_nrows(x)),
          static_cast<std::size_t>(Rf_ncols(x)),
          optional("case_weights")};
}

SearchOptions as_search_options(const Rcpp::List& plan) {
  SearchOptions options;
  options.starts = Rcpp::as<std::size_t>(plan["starts"]);
  options.steps = Rcpp::as<int>(plan["steps"]);
  options.random = Random(static_cast<std::uint64_t>(Rcpp::as<int>(plan["seed"])));
  return options;
}

Rcpp::List as_list(const UserFit& fit) {
  return Rcpp::List::create(Rcpp::Named("coefficients") = fit.coefficients,
                            Rcpp::Named("slopes") = fit.slopes);
}

Rcpp::NumericMatrix as_matrix(const Matrix& matrix) {
  return {static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()), matrix.column(0)};
}

Rcpp::IntegerVector as_positions(const std::vector<std::size_t>& indices) {
  Rcpp::IntegerVector positions(indices.size());
  std::transform(indices.begin(), indices.end(), positions.begin(),
                 [](std::size_t index) { return static_cast<int>(index + 1); });
  return positions;
}

}  // namespace trimreg

// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_kernel_widths() {
  std::vector<int> widths;
  for (const trimreg::Kernels* kernels : trimreg::available_kernels()) {
    widths.push_back(static_cast<int>(kernels->width));
  }
  return widths;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_evaluate_fit(const Rcpp::List& data, const std::vector<double>& centres,
                            const std::vector<double>& slopes, SEXP row_names,
                            const Rcpp::List& settings) {
  const trimreg::Dataset dataset = trimreg::as_dataset(data);
  Rcpp::NumericVector fitted(Rcpp::no_init(static_cast<R_xlen_t>(dataset.rows)));
  Rcpp::NumericVector residuals(Rcpp::no_init(static_cast<R_xlen_t>(dataset.rows)));
  fitted.attr("names") = row_names;
  residuals.attr("names") = row_names;
  trimreg::Engine engine = trimreg::make_engine(settings);
  trimreg::evaluate_fit(dataset, centres, slopes, fitted.begin(), residuals.begin(), engine);
  return Rcpp::List::create(Rcpp::Named("fitted.values") = fitted,
                            Rcpp::Named("residuals") = residuals);
}
