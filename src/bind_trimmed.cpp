#include "bind_trimmed.h"

#include <algorithm>
#include <map>
#include <string>

#include "bind_common.h"
#include "certify/box_search.h"
#include "trimmed/leverages.h"

namespace trimreg {
namespace {

Reweighting as_reweighting(const std::string& name) {
  if (name == "iterated") {
    return Reweighting::kIterated;
  }
  return name == "classic" ? Reweighting::kClassic : Reweighting::kNone;
}

Criterion as_criterion(const std::string& name) {
  if (name == "lts") {
    return Criterion::kLts;
  }
  return name == "lta" ? Criterion::kLta : Criterion::kLms;
}

CertifyOptions as_certify_options(const Rcpp::List& proof) {
  const std::map<std::string, Algorithm> algorithms{{"auto", Algorithm::kAuto},
                                                    {"branch", Algorithm::kBranch},
                                                    {"subsets", Algorithm::kSubsets},
                                                    {"sweep", Algorithm::kSweep},
                                                    {"slabs", Algorithm::kSlabs}};
  CertifyOptions options;
  options.algorithm = algorithms.at(Rcpp::as<std::string>(proof["algorithm"]));
  options.tolerance = {Rcpp::as<double>(proof["eps"]), Rcpp::as<double>(proof["relaxed_h"])};
  options.failure = Rcpp::as<double>(proof["failure"]);
  return options;
}

const char* name_of(Ending ending) {
  if (ending == Ending::kProved) {
    return "proved";
  }
  return ending == Ending::kStopped ? "stopped" : "blurred";
}

}  // namespace

FitOptions as_fit_options(const Rcpp::List& plan) {
  FitOptions options;
  options.trimming = {as_criterion(Rcpp::as<std::string>(plan["criterion"])),
                      Rcpp::as<double>(plan["h"])};
  options.scale_factor = Rcpp::as<double>(plan["scale_factor"]);
  options.search = as_search_options(plan);
  options.reweighting.covered = options.trimming.covered;
  if (SEXP proof = plan["proof"]; proof != R_NilValue) {
    options.proof = as_certify_options(proof);
    options.proof->random = options.search.random;
  }
  options.reweighting.kind = as_reweighting(Rcpp::as<std::string>(plan["reweight"]));
  options.reweighting.t_quantile = [](double probability, double freedom) {
    return R::qt(probability, freedom, 1, 0);
  };
  return options;
}

Rcpp::List as_list(const TrimmedFit& fit, const Problem& problem, const FitOptions& options,
                   const Engine& engine) {
  using Rcpp::Named;
  Rcpp::LogicalVector outlier(Rcpp::no_init(static_cast<R_xlen_t>(fit.kept.size())));
  std::transform(fit.kept.begin(), fit.kept.end(), outlier.begin(), std::logical_not<>());
  return Rcpp::List::create(
      Named("h") = options.trimming.covered,
      Named("kept_columns") = as_positions(problem.kept_columns()),
      Named("centres") = problem.centres(), Named("raw") = as_list(fit.raw),
      Named("objective") = fit.objective, Named("lower_bound") = fit.lower_bound.value_or(NA_REAL),
      Named("probable_bound") = fit.probable_bound.value_or(NA_REAL),
      Named("optimal") = fit.optimal, Named("ending") = name_of(fit.ending),
      Named("relaxed_objective") = fit.relaxed_objective, Named("raw_scale") = fit.raw_scale,
      Named("reweighted") = as_list(fit.reweighted), Named("outlier") = outlier,
      Named("scale") = fit.scale, Named("inverse_factor") = as_matrix(fit.inverse_factor),
      Named("truncation") = fit.truncation, Named("cut_short") = engine.was_cut_short());
}

}  // namespace trimreg

// h depends on the rank, so R's `make_plan(rank, remote rows)` is called once that is known.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_trimmed(const Rcpp::List& data, const Rcpp::Function& make_plan,
                           const Rcpp::List& settings) {
  trimreg::Engine engine = trimreg::make_engine(settings);
  engine.report({"Preparing", 0});
  const trimreg::Problem problem(trimreg::as_dataset(data), engine);
  const Rcpp::IntegerVector remote = trimreg::as_positions(problem.remote_rows());
  const trimreg::FitOptions options =
      trimreg::as_fit_options(make_plan(static_cast<int>(problem.table().predictors), remote));
  const trimreg::TrimmedFit fit = trimreg::fit_trimmed(problem, options, engine);
  return trimreg::safely([&]() -> SEXP { return trimreg::as_list(fit, problem, options, engine); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_squared_lengths(const Rcpp::NumericMatrix& x,
                                        const Rcpp::NumericMatrix& factor,
                                        const Rcpp::List& settings) {
  trimreg::Dataset data;
  data.x = x.begin();
  data.rows = static_cast<std::size_t>(x.nrow());
  data.columns = static_cast<std::size_t>(x.ncol());
  trimreg::Matrix copy(data.columns, static_cast<std::size_t>(factor.ncol()));
  std::copy(factor.begin(), factor.end(), copy.column(0));
  Rcpp::NumericVector lengths(Rcpp::no_init(x.nrow()));
  trimreg::Engine engine = trimreg::make_engine(settings);
  trimreg::squared_lengths(data, copy, lengths.begin(), engine);
  return lengths;
}

// For tests: boxes about the fast fit, each with its bound and some coefficients that lie in it.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_audit_boxes(const Rcpp::List& data, const Rcpp::List& plan, double cutoff_ratio,
                           const Rcpp::List& settings) {
  using Rcpp::Named;
  trimreg::Engine engine = trimreg::make_engine(settings);
  const trimreg::Problem problem(trimreg::as_dataset(data), engine);
  const trimreg::FitOptions options = trimreg::as_fit_options(plan);
  // With a tolerance, the boxes meet every grid.
  const trimreg::Goal goal(problem, options.trimming, {1e-6, 0}, engine);
  trimreg::Incumbent centre;
  goal.offer(fast_search(problem.table(), options.trimming, options.search, engine).best.coef,
             centre);
  Rcpp::List boxes;
  if (goal.cutoff(centre) <= 0) {
    return boxes;
  }
  const trimreg::Frame frame(goal, centre);
  for (const auto& audit : audit_boxes(frame, cutoff_ratio * centre.cost, options.search.random)) {
    Rcpp::List fits;
    for (const trimreg::Vector& coef : audit.fits) {
      fits.push_back(problem.to_user(coef).coefficients);
    }
    const double bound = options.trimming.rescaled(audit.bound, problem.residual_unit());
    boxes.push_back(Rcpp::List::create(Named("bound") = bound, Named("fits") = fits));
  }
  return boxes;
}
