#include "fit/coarse.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fast/location.h"
#include "fit/ties.h"
#include "trimmed/cover.h"

namespace trimreg {
namespace {

constexpr double kGrid = 0x1p-22;

// To the grid, or beyond 1024 to 32 bits.
double coarsened(double value) {
  if (std::fabs(value) <= 0x1p10) {
    return std::nearbyint(value / kGrid) * kGrid;
  }
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::nearbyint(fraction * 0x1p32), exponent - 32);
}

// The grid could erase such a row, and with it a rare level.
bool has_faint_row(const Problem& problem) {
  constexpr double kFaint = 1e-2;
  const Dataset& data = problem.data();
  return data.weights != nullptr &&
         std::sqrt(*std::min_element(data.weights, data.weights + data.rows)) <
             kFaint * problem.scaling().weight_unit;
}

}  // namespace

std::optional<Table> coarse_table(const Problem& problem, Trimming trimming) {
  constexpr std::size_t kMostEntries = 1 << 21;
  const TableView table = problem.table();
  if (trimming.criterion == Criterion::kLts || table.predictors == 0 ||
      table.rows * table.predictors > kMostEntries || is_location_problem(table) ||
      has_faint_row(problem)) {
    return std::nullopt;
  }
  Table coarse(table, every_row(table.rows));
  for (std::size_t j = 0; j <= table.predictors; ++j) {
    std::transform(table.column(j), table.column(j) + table.rows, coarse.column(j), coarsened);
  }
  return coarse;
}

Refined refine_fit(TableView table, TableView coarse, Trimming trimming, Vector coef,
                   Engine& engine) {
  constexpr double kClearOfBlur = 500;
  const std::size_t p = table.predictors;
  const Buffer residuals = residuals_of(table, coef, engine);
  Buffer rough = residuals_of(coarse, coef, engine);
  const Cover cover = cover_nearest(coarse, trimming, rough.data(), engine);
  double blur = kGrid / 4;
  for (const std::size_t row : cover.rows(engine)) {
    blur = std::max(blur, std::fabs(residuals[row] - rough[row]));
  }
  // An L1 fit passes through its rows. A minimax fit's are at one distance, a further unknown.
  const double near = 4 * blur;
  const double edge = trimming.criterion == Criterion::kLms && cover.limit > near ? cover.limit : 0;
  RowList held;
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (std::fabs(std::fabs(residuals[i]) - edge) <= near) {
      held.push_back(i);
    }
  }
  Table system(held.size(), p + 1);
  for (std::size_t k = 0; k < held.size(); ++k) {
    for (std::size_t j = 0; j < p; ++j) {
      system.column(j)[k] = table.column(j)[held[k]];
    }
    const double side = edge > 0 ? std::copysign(1.0, residuals[held[k]]) : 0;
    system.column(p)[k] = side;
    system.response()[k] = residuals[held[k]] - side * edge;
  }
  Vector sums = cross_products(system.view(), system.response(), kAnyFinite, engine);
  Vector step(p + 1);
  engine.kernels().solve(p + 1, sums.data(), step.data());
  add_scaled(coef, 1, step.data());
  Candidate fit = settle_unless_tied(table, trimming, std::move(coef), engine);
  const bool blurred = !(trimming.typical_residual(fit.cost) > kClearOfBlur * blur);
  return {std::move(fit), blurred};
}

}  // namespace trimreg
