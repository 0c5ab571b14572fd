#include "fit/ties.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fast/pool.h"
#include "fast/repeats.h"
#include "fast/reseat.h"
#include "fast/sample.h"
#include "kernels/selection.h"
#include "trimmed/reweight.h"

namespace trimreg {
namespace {

// The largest residual that counts as zero.
double zero_limit(const Problem& problem, Trimming trimming, const Vector& coef, Engine& engine) {
  return first_cutoff(Reweighting::kIterated, 0,
                      rounding_near(problem, trimming.covered, coef, engine));
}

double weight_within(TableView table, const Vector& coef, double limit, Engine& engine) {
  return tally({residuals_of(table, coef, engine).data(), table.rows, true}, table.weights, limit,
               engine)
      .weight;
}

bool has_tied_responses(TableView table) {
  if (table.weights != nullptr) {
    return true;
  }
  const double* y = table.column(table.predictors);
  return std::any_of(y, y + table.rows,
                     [&](const double& value) { return std::find(y, &value, value) != &value; });
}

}  // namespace

std::optional<Candidate> fuller_exact_fit(const Problem& problem, Trimming trimming,
                                          const std::vector<Factor>& factors, const Candidate& best,
                                          Engine& engine) {
  constexpr std::size_t kSampleRows = 1000;
  constexpr int kMostGains = 16;
  const TableView table = problem.table();
  const std::optional<Table> standard = standard_repeats(table, trimming.covered, engine);
  const Sample sample(standard ? standard->view() : table, trimming, kSampleRows, Random(0),
                      Sample::Rank::kFull, engine);
  const double own_limit = zero_limit(problem, trimming, best.coef, engine);
  // A rival must not win by having coarser rounding.
  const double widest_limit = std::max(1e3 * own_limit, 1e-11);
  Vector fullest = best.coef;
  double limit = own_limit;
  double most = weight_within(table, fullest, limit, engine);

  const auto offer = [&](const Vector& start) {
    const double own = std::min(zero_limit(problem, trimming, start, engine), widest_limit);
    Vector coef = reseat_levels(table, factors, start, own, engine);
    const double zeros = weight_within(table, coef, own, engine);
    if (!(zeros > most * (1 + 1e-12))) {
      return false;
    }
    fullest = std::move(coef);
    limit = own;
    most = zeros;
    return true;
  };
  // Asking for just one more row finds any plane that has it, and asking for many finds the best.
  const auto search_with = [&](double share_of_rest) {
    const TableView rows = sample.table();
    const double zeros = weight_within(rows, fullest, limit, engine);
    const double rest = total_weight(rows) - zeros;
    const double more = std::max(std::floor(share_of_rest * rest), std::min(rest, 1.0));
    SearchOptions options;
    options.starts = 128;
    return more > 0 && (share_of_rest == 0 || more > 1) &&
           offer(fast_search(rows, {Criterion::kLts, zeros + more}, options, engine).best.coef);
  };

  offer(best.coef);
  for (int gains = 0; gains < kMostGains; ++gains) {
    if (!search_with(0.3) && !search_with(0)) {
      break;
    }
  }
  if (fullest == best.coef) {
    return std::nullopt;
  }
  // A fit on all its zeros, as h of them may not decide it.
  RowMask zeros = rows_within(residuals_of(table, fullest, engine).data(), table.rows, limit);
  Vector coef = fit_subset(table, zeros, std::move(fullest), engine).coef;
  const double cost = trimmed_cost(table, trimming, coef, engine);
  const double rounding = rounding_near(problem, trimming.covered, coef, engine);
  if (!is_rounding(trimming.typical_residual(cost), rounding)) {
    return std::nullopt;
  }
  return Candidate{std::move(coef), cost};
}

std::optional<Candidate> fuller_tied_fit(const Problem& problem, Trimming trimming,
                                         const Candidate& best, Engine& engine) {
  constexpr std::size_t kFits = 256;
  constexpr double kMostWeight = 400;
  if (total_weight(problem.table()) > kMostWeight) {
    return std::nullopt;
  }
  const std::optional<Table> standard = standard_repeats(problem.table(), trimming.covered, engine);
  const TableView table = standard ? standard->view() : problem.table();
  // Least squares passes through p rows only by rare chance, and L1 always does.
  const std::size_t most_rows = trimming.criterion == Criterion::kLts ? 12 : 50;
  if (table.rows > most_rows || table.predictors == 0 || !has_tied_responses(table)) {
    return std::nullopt;
  }
  const double limit = 1e-9 * trimming.typical_residual(best.cost) +
                       zero_limit(problem, trimming, best.coef, engine);
  double most = weight_within(table, best.coef, limit, engine);
  Pool pool =
      Pool::elemental(table, 0, std::min(kFits, table.rows * table.rows * 2), Random(0), engine);
  pool.evaluate(table, trimming, engine);
  std::optional<Candidate> fullest;
  for (std::size_t k = 0; k < pool.size(); ++k) {
    Candidate rival = pool.at(k);
    if (rival.cost <= best.cost * (1 + 1e-11)) {
      if (const double zeros = weight_within(table, rival.coef, limit, engine); zeros > most) {
        most = zeros;
        fullest = std::move(rival);
      }
    }
  }
  return fullest;
}

}  // namespace trimreg
