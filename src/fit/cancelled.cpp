#include "fit/cancelled.h"

#include <algorithm>
#include <cmath>

#include "trimmed/cover.h"
#include "trimmed/span.h"

namespace trimreg {
namespace {

// Whether a row's terms round by more than matters, and by far more than its response does.
bool cancels(TableView table, std::size_t row, const Vector& coef, double typical_residual) {
  double terms = 0;
  for (std::size_t j = 0; j < table.predictors; ++j) {
    terms += std::fabs(coef[j] * table.column(j)[row]);
  }
  return std::numeric_limits<double>::epsilon() * terms > 1e-5 * typical_residual &&
         terms > 1e3 * std::fabs(table.column(table.predictors)[row]);
}

}  // namespace

std::optional<Table> without_cancelled_rows(const Problem& problem, Trimming trimming,
                                            const Candidate& fit, Engine& engine) {
  if (problem.far_rows().empty()) {
    return std::nullopt;
  }
  const TableView table = problem.table();
  const auto size_of = [&](std::size_t row) { return row_size(table, row, table.predictors); };
  Buffer residuals = residuals_of(table, fit.coef, engine);
  const double limit = cover_nearest(table, trimming, residuals.data(), engine).limit;
  double nearest = kInfinity;
  for (const std::size_t row : problem.far_rows()) {
    if (std::fabs(residuals[row]) <= limit &&
        cancels(table, row, fit.coef, trimming.typical_residual(fit.cost))) {
      nearest = std::min(nearest, size_of(row));
    }
  }
  if (std::isinf(nearest)) {
    return std::nullopt;
  }
  Table sound(table, every_row(table.rows));
  for (const std::size_t row : problem.far_rows()) {
    if (1e3 * size_of(row) >= nearest) {
      sound.exclude_row(row);
    }
  }
  const bool enough_left =
      trimmed_cost(sound.view(), trimming, Vector(table.predictors), engine) < kInfinity;
  return enough_left ? std::optional(std::move(sound)) : std::nullopt;
}

}  // namespace trimreg
