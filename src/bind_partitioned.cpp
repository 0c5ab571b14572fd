#include <algorithm>
#include <string>
#include <utility>

#include "bind_common.h"
#include "bind_trimmed.h"
#include "partitioned/partitioned_fit.h"
#include "partitioned/rare_rows.h"

// Scalings, requests and slices travel between processes as R's lists.

namespace trimreg {
namespace {

using Rcpp::as;
using Rcpp::Named;

Matrix from_r(const Rcpp::NumericMatrix& values) {
  Matrix matrix(static_cast<std::size_t>(values.nrow()), static_cast<std::size_t>(values.ncol()));
  std::copy(values.begin(), values.end(), matrix.column(0));
  return matrix;
}

Rcpp::List pack(const Scaling& scaling) {
  return Rcpp::List::create(Named("centres") = scaling.centres, Named("scales") = scaling.scales,
                            Named("weight_unit") = scaling.weight_unit,
                            Named("mixes") = scaling.mixes, Named("kept") = scaling.kept);
}

Scaling unpack_scaling(const Rcpp::List& scaling) {
  return {as<Vector>(scaling["centres"]), as<Vector>(scaling["scales"]),
          as<double>(scaling["weight_unit"]), as<std::vector<Vector>>(scaling["mixes"]),
          as<RowList>(scaling["kept"])};
}

Rcpp::List pack(const SliceRequest& request) {
  const SizeWindow window = request.window;
  const std::optional<KeepRule>& rule = request.rule;
  return Rcpp::List::create(
      Named("coef") = request.coef,
      Named("window") = Vector{window.limit, window.below, window.above},
      Named("inverse_factor") = as_matrix(request.inverse_factor), Named("weight") = request.weight,
      Named("rule") = rule ? Vector{rule->statistical, rule->remote, rule->rounding} : Vector(),
      Named("rate") = request.rate, Named("most_rows") = request.most_rows,
      Named("seed") = static_cast<double>(request.seed));
}

SliceRequest unpack_request(const Rcpp::List& request) {
  const auto window = as<Vector>(request["window"]);
  const auto rule = as<Vector>(request["rule"]);
  return {as<Vector>(request["coef"]),
          {window[0], window[1], window[2]},
          from_r(request["inverse_factor"]),
          as<double>(request["weight"]),
          rule.empty() ? std::nullopt : std::optional(KeepRule{rule[0], rule[1], rule[2]}),
          as<double>(request["rate"]),
          as<double>(request["most_rows"]),
          static_cast<std::uint64_t>(as<double>(request["seed"]))};
}

Rcpp::List pack(const Slice& slice) {
  const TableView band = slice.band.view();
  Matrix rows(band.rows, band.predictors + 1);
  for (std::size_t j = 0; j <= band.predictors; ++j) {
    std::copy_n(band.column(j), band.rows, rows.column(j));
  }
  return Rcpp::List::create(
      Named("band") = as_matrix(rows),
      Named("weights") =
          band.weights != nullptr ? Vector(band.weights, band.weights + band.rows) : Vector(),
      Named("inner") = slice.inner, Named("inner_weight") = slice.inner_weight,
      Named("thinned") = slice.thinned);
}

Slice unpack_slice(const Rcpp::List& slice) {
  const Matrix rows = from_r(slice["band"]);
  const auto weights = as<Vector>(slice["weights"]);
  Table band(rows.rows(), rows.cols() - 1, !weights.empty());
  for (std::size_t j = 0; j < rows.cols(); ++j) {
    std::copy_n(rows.column(j), rows.rows(), band.column(j));
  }
  std::copy(weights.begin(), weights.end(), band.weights());
  return {std::move(band), as<Vector>(slice["inner"]), as<double>(slice["inner_weight"]),
          as<bool>(slice["thinned"])};
}

template <class Value>
Rcpp::List safely_packed(const Value& value) {
  return safely([&]() -> SEXP { return pack(value); });
}

// Each partition's reply has a slice for each request.
std::vector<Slice> run_round(const Rcpp::Function& exchange, const std::string& stage,
                             const std::vector<SliceRequest>& requests) {
  const Rcpp::List packed = safely([&]() -> SEXP {
    Rcpp::List list(requests.size());
    std::transform(requests.begin(), requests.end(), list.begin(),
                   [](const SliceRequest& request) { return pack(request); });
    return list;
  });
  const Rcpp::List replies = exchange(stage, packed);
  std::vector<Slice> merged;
  for (R_xlen_t k = 0; k < packed.size(); ++k) {
    std::vector<Slice> slices;
    for (SEXP reply : replies) {
      slices.push_back(unpack_slice(VECTOR_ELT(reply, k)));
    }
    merged.push_back(merge_slices(slices));
  }
  return merged;
}

Partitions as_partitions(const Rcpp::List& plan, const Rcpp::Function& exchange) {
  return {as<double>(plan["rows"]), as<double>(plan["weight"]), as<double>(plan["band_rows"]),
          [&exchange](const std::string& stage, const std::vector<SliceRequest>& requests) {
            return run_round(exchange, stage, requests);
          }};
}

}  // namespace
}  // namespace trimreg

// `make_plan(rank, scaling)` is called once the sample has fixed those. `exchange(stage, requests)`
// runs a round, and returns the slices from each partition that has rows.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_partitioned(const Rcpp::List& sample, const Rcpp::Function& make_plan,
                               const Rcpp::Function& exchange, const Rcpp::List& settings) {
  trimreg::Engine engine = trimreg::make_engine(settings);
  const trimreg::Problem problem(trimreg::as_dataset(sample), engine);
  const Rcpp::List plan = make_plan(static_cast<int>(problem.table().predictors),
                                    trimreg::safely_packed(problem.scaling()));
  const trimreg::FitOptions options = trimreg::as_fit_options(plan);
  const trimreg::PartitionedFit result =
      trimreg::fit_partitioned(problem, trimreg::as_partitions(plan, exchange), options, engine);
  return trimreg::safely([&]() -> SEXP {
    Rcpp::List core = trimreg::as_list(result.fit, problem, options, engine);
    core["kept_weight"] = result.kept_weight;
    core["kept_squares"] = result.kept_squares;
    core["settled"] = result.settled;
    return core;
  });
}

// A partition's rows as a `table` outside R's heap, and its `remote` rows.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_hold_table(const Rcpp::List& data, const Rcpp::List& scaling,
                          const Rcpp::List& settings) {
  trimreg::Engine engine = trimreg::make_engine(settings);
  const trimreg::Scaling unpacked = trimreg::unpack_scaling(scaling);
  trimreg::RowList remote;
  trimreg::Table table = scaled_table(trimreg::as_dataset(data), unpacked, remote, engine);
  reduce_table(table, unpacked, engine);
  return trimreg::safely([&]() -> SEXP {
    const Rcpp::XPtr<trimreg::Table> held(new trimreg::Table);
    *held = std::move(table);
    return Rcpp::List::create(Rcpp::Named("table") = held,
                              Rcpp::Named("remote") = trimreg::as_positions(remote));
  });
}

// R cannot see a table's size, so it would be slow to collect one.
// [[Rcpp::export(rng = false)]]
void cpp_release_table(SEXP table) { Rcpp::XPtr<trimreg::Table>(table).release(); }

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cut_slice(SEXP table, const Rcpp::List& request, int index,
                         const Rcpp::List& settings) {
  trimreg::Engine engine = trimreg::make_engine(settings);
  const trimreg::Slice slice = cut_slice(Rcpp::XPtr<trimreg::Table>(table)->view(),
                                         trimreg::unpack_request(request), index, engine);
  return trimreg::safely_packed(slice);
}

// Positions from 1, as doubles, since `total` may be beyond R's integers.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_sample_rows(double total, double count, int seed) {
  const trimreg::RowList rows =
      trimreg::sample_rows(static_cast<std::size_t>(total), static_cast<std::size_t>(count),
                           trimreg::Random(static_cast<std::uint64_t>(seed)));
  std::vector<double> positions(rows.size());
  std::transform(rows.begin(), rows.end(), positions.begin(),
                 [](std::size_t row) { return static_cast<double>(row + 1); });
  return positions;
}

// NULL if the sample has enough rows in every direction. Otherwise its scaling.
// [[Rcpp::export(rng = false)]]
SEXP cpp_sample_gaps(const Rcpp::List& sample, const Rcpp::List& settings) {
  trimreg::Engine engine = trimreg::make_engine(settings);
  const trimreg::Problem problem(trimreg::as_dataset(sample), engine);
  return has_every_direction(problem, engine)
             ? R_NilValue
             : Rcpp::wrap(trimreg::safely_packed(problem.scaling()));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_spread_sums(const Rcpp::List& data, const Rcpp::List& scaling,
                                    const Rcpp::List& settings) {
  trimreg::Engine engine = trimreg::make_engine(settings);
  return spread_sums(trimreg::as_dataset(data), trimreg::unpack_scaling(scaling), engine);
}

// The `rows` whose `chance` is above the plan's `floor`, and whether each was `drawn`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rare_rows(const Rcpp::List& data, const Rcpp::List& plan, int index,
                         const Rcpp::List& settings) {
  using Rcpp::as;
  trimreg::Engine engine = trimreg::make_engine(settings);
  const trimreg::Dataset dataset = trimreg::as_dataset(data);
  const trimreg::Vector chances = rare_chances(
      dataset, trimreg::unpack_scaling(plan["scaling"]),
      trimreg::spread_factor(as<trimreg::Vector>(plan["sums"]), dataset.columns), engine);
  trimreg::Random random =
      trimreg::Random(static_cast<std::uint64_t>(as<int>(plan["seed"]))).stream(index);
  const auto floor = as<double>(plan["floor"]);
  trimreg::RowList rows;
  trimreg::Vector rare;
  std::vector<bool> drawn;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    if (chances[i] > floor) {
      rows.push_back(i);
      rare.push_back(chances[i]);
      drawn.push_back(random.uniform() < chances[i]);
    }
  }
  return trimreg::safely([&]() -> SEXP {
    return Rcpp::List::create(Rcpp::Named("rows") = trimreg::as_positions(rows),
                              Rcpp::Named("chance") = rare, Rcpp::Named("drawn") = drawn);
  });
}
