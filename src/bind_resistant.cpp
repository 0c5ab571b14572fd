#include <algorithm>
#include <array>
#include <string>

#include "bind_common.h"
#include "resistant/influence.h"
#include "resistant/regression.h"
#include "resistant/scatter.h"

namespace trimreg {
namespace {

// In the order of the enumerations.
constexpr std::array<const char*, 4> kResistantMethods{"hbreg", "simple", "clts", "mba"};
constexpr std::array<const char*, 6> kScatterMethods{"rmvn", "rfch", "fch", "mba", "dgk", "mb"};
constexpr std::array<const char*, 5> kSources{"least squares", "median", "median ball",
                                              "median attractor", "LTS attractor"};

template <class Enum, std::size_t Size>
Enum as_enum(const std::array<const char*, Size>& names, const std::string& name) {
  return static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
}

Points as_points(SEXP x) {
  return {REAL_RO(x), static_cast<std::size_t>(Rf_nrows(x)), static_cast<std::size_t>(Rf_ncols(x))};
}

ResistantOptions as_resistant_options(const Rcpp::List& data, const Rcpp::List& plan) {
  ResistantOptions options;
  options.variables = as_points(data["variables"]);
  options.variables.factors = Rcpp::as<std::size_t>(data["factors"]);
  options.method =
      as_enum<ResistantMethod>(kResistantMethods, Rcpp::as<std::string>(plan["method"]));
  options.covered = Rcpp::as<std::size_t>(plan["h"]);
  options.scale_factor = Rcpp::as<double>(plan["scale_factor"]);
  options.flagging.t_quantile = [](double share, double df) { return R::qt(share, df, 1, 0); };
  options.search = as_search_options(plan);
  return options;
}

Rcpp::NumericVector named_costs(const std::vector<Entry>& entries) {
  Rcpp::NumericVector costs;
  for (const Entry& entry : entries) {
    costs.push_back(entry.cost, kSources.at(static_cast<std::size_t>(entry.source)));
  }
  return costs;
}

}  // namespace
}  // namespace trimreg

// `make_plan(rank, remote rows)` is called once those are known.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_resistant(const Rcpp::List& data, const Rcpp::Function& make_plan,
                             const Rcpp::List& settings) {
  using Rcpp::Named;
  trimreg::Engine engine = trimreg::make_engine(settings);
  const trimreg::Problem problem(trimreg::as_dataset(data), engine);
  const trimreg::ResistantOptions options =
      trimreg::as_resistant_options(data, make_plan(static_cast<int>(problem.table().predictors),
                                                    trimreg::as_positions(problem.remote_rows())));
  const trimreg::ResistantFit fit = trimreg::fit_resistant(problem, options, engine);
  return trimreg::safely([&]() -> SEXP {
    return Rcpp::List::create(
        Named("kept_columns") = trimreg::as_positions(problem.kept_columns()),
        Named("centres") = problem.centres(), Named("solution") = trimreg::as_list(fit.fit),
        Named("costs") = trimreg::named_costs(fit.entries),
        Named("winner") = static_cast<int>(fit.winner + 1),
        Named("kept") = Rcpp::LogicalVector(fit.kept.begin(), fit.kept.end()),
        Named("scale") = fit.scale, Named("cut_short") = engine.was_cut_short(),
        Named("inverse_factor") = trimreg::as_matrix(fit.inverse_factor));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_robust_scatter(SEXP x, const std::string& method, const Rcpp::List& settings) {
  using Rcpp::Named;
  const trimreg::Points points = trimreg::as_points(x);
  trimreg::ScatterOptions options;
  options.method = trimreg::as_enum<trimreg::ScatterMethod>(trimreg::kScatterMethods, method);
  options.chi_squared_quantile = [&points](double share) {
    return R::qchisq(share, static_cast<double>(points.columns), 1, 0);
  };
  trimreg::Engine engine = trimreg::make_engine(settings);
  const trimreg::Scatter fit = trimreg::robust_scatter(points, options, engine);
  return trimreg::safely([&]() -> SEXP {
    return Rcpp::List::create(
        Named("center") = fit.centre, Named("cov") = trimreg::as_matrix(fit.covariance),
        Named("distances") = fit.distances, Named("attractor") = fit.from_dgk ? "dgk" : "mb",
        Named("rows") = static_cast<int>(fit.rows),
        Named("dependent") = trimreg::as_positions(fit.dependent_columns));
  });
}

// F, with F F' = (X'WX)^-1 on the kept rows.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_kept_factor(const Rcpp::List& data, const Rcpp::LogicalVector& kept,
                                    const Rcpp::List& settings) {
  trimreg::Engine engine = trimreg::make_engine(settings);
  const trimreg::Problem problem(trimreg::as_dataset(data), engine);
  trimreg::RowMask rows(kept.begin(), kept.end());
  return trimreg::as_matrix(problem.factor_to_user(fit_kept(problem, rows, engine).inverse_factor));
}

// The response in `data` holds the residuals over the fit's scale, for the kept rows.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_influence(const Rcpp::List& data, const Rcpp::LogicalVector& kept,
                         bool weights_are_counts, const Rcpp::List& settings) {
  trimreg::Engine engine = trimreg::make_engine(settings);
  const trimreg::Problem problem(trimreg::as_dataset(data), engine);
  const trimreg::Influence influence =
      trimreg::measure_influence(problem, {{kept.begin(), kept.end()}, weights_are_counts}, engine);
  return trimreg::safely([&]() -> SEXP {
    return Rcpp::List::create(Rcpp::Named("leverages") = influence.leverages,
                              Rcpp::Named("deleted") = influence.deleted,
                              Rcpp::Named("pena") = influence.pena);
  });
}
