#include "partitioned/reweight_rounds.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "linalg/decompositions.h"

namespace trimreg {
namespace {

// The band, after p + 1 rows that have the weight and the cross-products of the rows under it.
Table with_stand_ins(const Slice& slice) {
  constexpr double kLeastPivot = 1e-12;
  const TableView band = slice.band.view();
  const std::size_t order = band.predictors + 1;
  const Matrix factor = semidefinite_factor(slice.inner, order, kLeastPivot);
  const double weight = std::max(slice.inner_weight, 0.0) / static_cast<double>(order);
  Table table(order + band.rows, band.predictors, true);
  for (std::size_t j = 0; j < order; ++j) {
    std::transform(factor.column(j), factor.column(j) + order, table.column(j),
                   [weight](double entry) { return weight > 0 ? entry / std::sqrt(weight) : 0; });
    std::copy_n(band.column(j), band.rows, table.column(j) + order);
  }
  std::copy_n(band.weights, band.rows, std::fill_n(table.weights(), order, weight));
  return table;
}

// The rows that `limits` would let in. At a fixed point those are the rows that are in.
RowMask admitted(TableView table, const SubsetFit& fit, const KeepLimits& limits, Engine& engine) {
  const Buffer leverages = leverages_of(table, fit.inverse_factor, engine);
  const double* residuals = table.column(table.predictors);
  RowMask kept(table.rows);
  for (std::size_t i = 0; i < table.rows; ++i) {
    kept[i] =
        static_cast<std::uint8_t>(residuals[i] * residuals[i] <= limits.squared(leverages[i], 0));
  }
  return kept;
}

// The length of a step, times the scale, in standard errors of the fit.
double whitened_length(const Vector& step, const SubsetFit& fit) {
  const Vector whitened = multiply(invert_factor(fit.inverse_factor), step.data());
  return std::sqrt(std::inner_product(whitened.begin(), whitened.end(), whitened.begin(), 0.0));
}

}  // namespace

KeptSummary reweight_in_rounds(Rounds rounds, Reweighter reweighter, Vector start, double cutoff,
                               Engine& engine) {
  constexpr double kFirstWidth = 0.2;  // the first scale is low, as it comes from a narrower cut
  constexpr double kNegligibleStep = 1e-4;
  const std::size_t p = start.size();
  reweighter.pinned = p + 1;
  const auto fit_band = [&](const Table& table, RowMask kept) {
    reweighter.table = table.view();
    std::fill_n(kept.begin(), reweighter.pinned, 1);
    return reweighter.fit(std::move(kept), Vector(p), engine);
  };
  KeptSummary last;
  last.fit.coef = std::move(start);
  const auto move_to = [&last](KeptFit next) {
    add_scaled(next.fit.coef, 1, last.fit.coef.data());
    last = {std::move(next.fit), next.scale};
  };
  const auto limit_of = [&](const KeptSummary& kept) {
    const KeepRule rule = reweighter.rule_for(kept.scale, kept.fit.weight);
    return std::max(rule.statistical, rule.rounding);
  };

  const auto fetch = [&](SizeWindow window, std::optional<KeepRule> rule) {
    const std::vector<Slice> slices =
        rounds.partitions().exchange("reweighting", {rounds.ask(last.fit.coef, window, rule)});
    rounds.note(slices.front());
    return with_stand_ins(slices.front());
  };

  Table table = fetch({cutoff}, {});
  move_to(fit_band(table, rows_within(table.response(), table.view().rows, cutoff)));
  if (!reweighter.iterates()) {
    return last;
  }
  SizeWindow window{limit_of(last), kFirstWidth * limit_of(last), kFirstWidth * limit_of(last)};
  while (!rounds.exhausted()) {
    const KeepRule rule = reweighter.rule_for(last.scale, last.fit.weight);
    rounds.measure_from(last.fit);
    table = fetch(window, rule);
    RowMask kept = admitted(table.view(), last.fit, {rule, last.fit.weight, p}, engine);
    KeptFit next = fit_band(table, std::move(kept));
    next = reweighter.iterate(std::move(next), engine);
    const double negligible =
        std::max(kNegligibleStep * next.scale, reweighter.rounding * std::sqrt(next.fit.weight));
    const bool settled =
        std::fabs(next.fit.weight - last.fit.weight) <= 1e-11 * last.fit.weight &&
        (next.scale == 0 || whitened_length(next.fit.coef, next.fit) <= negligible);
    const double change = rounds.typical_change(next.fit.coef);
    move_to(std::move(next));
    if (settled) {
      return last;
    }
    window = rounds.next_window(limit_of(last), change + std::fabs(limit_of(last) - window.limit));
  }
  last.settled = false;
  return last;
}

}  // namespace trimreg
