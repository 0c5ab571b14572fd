#include <string>

#include "bind_common.h"
#include "consensus/consensus_fit.h"

namespace trimreg {
namespace {

SlabAlgorithm as_slab_algorithm(const std::string& name) {
  if (name == "auto") {
    return SlabAlgorithm::kAuto;
  }
  return name == "branch" ? SlabAlgorithm::kBranch : SlabAlgorithm::kRangeCount;
}

ConsensusOptions as_consensus_options(const Rcpp::List& plan, const Rcpp::Function& check_table) {
  ConsensusOptions options;
  options.rule.width = Rcpp::as<double>(plan["width"]);
  options.rule.distance =
      Rcpp::as<std::string>(plan["distance"]) == "axis" ? Distance::kAxis : Distance::kOrthogonal;
  options.rule.closed = Rcpp::as<bool>(plan["closed"]);
  options.widest = Rcpp::as<double>(plan["widest"]);
  options.count_share = Rcpp::as<double>(plan["count_share"]);
  options.algorithm = as_slab_algorithm(Rcpp::as<std::string>(plan["algorithm"]));
  options.starts = Rcpp::as<std::size_t>(plan["starts"]);
  options.random = Random(static_cast<std::uint64_t>(Rcpp::as<int>(plan["seed"])));
  options.check_table = [&check_table](TableSize size) { check_table(size.counts, size.bytes); };
  return options;
}

Rcpp::List slab_as_list(const UserSlab& slab) {
  return Rcpp::List::create(Rcpp::Named("coefficients") = slab.coefficients,
                            Rcpp::Named("width") = slab.width);
}

}  // namespace
}  // namespace trimreg

// [[Rcpp::export(rng = false)]]
int cpp_most_dimensions() { return trimreg::kMostDimensions; }

// `points` is a matrix of finite doubles. `slabs` holds the placements, the preferred one first.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_consensus(SEXP points, const Rcpp::List& plan, const Rcpp::Function& check_table,
                             const Rcpp::List& settings) {
  using Rcpp::Named;
  trimreg::Engine engine = trimreg::make_engine(settings);
  const trimreg::Coordinates coordinates{REAL_RO(points),
                                         static_cast<std::size_t>(Rf_nrows(points)),
                                         static_cast<std::size_t>(Rf_ncols(points))};
  const trimreg::ConsensusFit fit =
      trimreg::fit_consensus(coordinates, trimreg::as_consensus_options(plan, check_table), engine);
  Rcpp::List slabs;
  if (fit.placement.snug) {
    slabs.push_back(trimreg::slab_as_list(*fit.placement.snug));
  }
  slabs.push_back(trimreg::slab_as_list(fit.placement.safe));
  return Rcpp::List::create(
      Named("slabs") = slabs, Named("count") = fit.count, Named("upper_bound") = fit.upper_bound,
      Named("finished") = fit.finished, Named("regions") = static_cast<double>(fit.regions),
      Named("algorithm") =
          fit.algorithm == trimreg::SlabAlgorithm::kBranch ? "branch" : "range_count");
}
