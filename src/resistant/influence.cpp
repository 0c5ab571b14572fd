#include "resistant/influence.h"

#include <algorithm>
#include <cmath>

namespace trimreg {
namespace {

// The rows times an upper-triangular matrix, with the sign reversed.
Table transformed(TableView rows, const Matrix& upper, Engine& engine) {
  Table product(rows.rows, rows.predictors);
  for (std::size_t j = 0; j < rows.predictors; ++j) {
    engine.kernels().subtract_fit(rows, nullptr, upper.column(j), j + 1, product.column(j));
  }
  return product;
}

// M = sum of d^2 q q', packed, where d is a row's deleted residual.
Vector deletion_matrix(TableView table, const Matrix& inverse_factor, const Vector& deleted,
                       Engine& engine) {
  return sum_over_chunks(table, engine, [&](const Chunk& chunk, double* sums) {
    Table q = transformed(chunk.of(table), inverse_factor, engine);
    const double* d = deleted.data() + chunk.begin;
    std::fill_n(q.response(), chunk.rows, 0);
    for (std::size_t j = 0; j < table.predictors; ++j) {
      std::transform(d, d + chunk.rows, q.column(j), q.column(j), std::multiplies<>());
    }
    engine.kernels().add_cross_products(q.view(), q.response(), kAnyFinite, sums);
  });
}

// q' M q = sum over j of q_j (M_jj q_j + 2 sum over k < j of M_jk q_k).
Vector squared_changes(TableView table, const Matrix& inverse_factor, Vector deletions,
                       Engine& engine) {
  const std::size_t p = table.predictors;
  for (std::size_t j = 0; j < p; ++j) {
    deletions[packed_index(j, j)] /= 2;
  }
  Vector squares(table.rows);
  for_each_chunk(table.rows, 16 * packed_size(p + 1), engine, [&](const Chunk& chunk) {
    Table q = transformed(chunk.of(table), inverse_factor, engine);
    Buffer partial(padded(chunk.rows));
    double* sums = squares.data() + chunk.begin;
    for (std::size_t j = 0; j < p; ++j) {
      engine.kernels().subtract_fit(q.view(), nullptr, deletions.data() + packed_index(j, 0), j + 1,
                                    partial.data());
      const double* column = q.column(j);
      for (std::size_t i = 0, rows = chunk.rows; i < rows; ++i) {
        sums[i] -= 2 * partial[i] * column[i];
      }
    }
  });
  return squares;
}

// Tells a wild value from a factor's lone level, which needs no refit.
bool lies_far_out(TableView table, std::size_t row) {
  constexpr double kFar = 10;
  for (std::size_t j = 0; j < table.predictors; ++j) {
    if (std::fabs(table.column(j)[row]) > kFar) {
      return true;
    }
  }
  return false;
}

// Where a leverage is too near 1 for the formulas, as it is for at most p rows, refit. Gives the
// deleted residual, and adds the squared change in each fitted value to `squares`.
double delete_row(const Problem& problem, RowMask kept, std::size_t row, const Vector& coef,
                  Vector& squares, Engine& engine) {
  const TableView table = problem.table();
  if (!lies_far_out(table, row)) {
    return std::nan("");
  }
  kept[row] = 0;
  const SubsetFit refit = fit_subset(table, kept, coef, engine);
  if (refit.seated) {
    return std::nan("");
  }
  const Buffer before = residuals_of(table, coef, engine);
  const Buffer after = residuals_of(table, refit.coef, engine);
  for (std::size_t i = 0; i < table.rows; ++i) {
    const double change = (after[i] - before[i]) * problem.residual_unit();
    squares[i] += change * change;
  }
  return after[row] * problem.residual_unit();
}

}  // namespace

SubsetFit fit_kept(const Problem& problem, RowMask& kept, Engine& engine) {
  for (const std::size_t row : problem.remote_rows()) {
    kept[row] = 0;
  }
  return fit_subset(problem.table(), kept, Vector(problem.table().predictors), engine);
}

Influence measure_influence(const Problem& problem, InfluenceOptions options, Engine& engine) {
  constexpr double kFullLeverage = 1 - 1e-8;
  const TableView table = problem.table();
  const std::size_t p = table.predictors;
  const double* weights = problem.data().weights;
  const double* counts = options.weights_are_counts ? weights : nullptr;
  const double* precisions = options.weights_are_counts ? nullptr : weights;
  const auto copies = [counts](std::size_t row) { return counts != nullptr ? counts[row] : 1; };
  RowMask& kept = options.kept;
  const SubsetFit fit = fit_kept(problem, kept, engine);

  Influence result{Vector(table.rows), Vector(table.rows), {}};
  for_each_chunk(table.rows, 8 * packed_size(p + 1), engine, [&](const Chunk& chunk) {
    Buffer leverages(padded(chunk.rows));
    engine.kernels().leverages(chunk.of(table), fit.inverse_factor, leverages.data());
    for (std::size_t row = chunk.begin; row < chunk.end(); ++row) {
      const double leverage = leverages[row - chunk.begin] / copies(row);
      result.leverages[row] = leverage;
      if (kept[row] != 0 && leverage < kFullLeverage) {
        const double root = precisions != nullptr ? std::sqrt(precisions[row]) : 1;
        result.deleted[row] = problem.data().y[row] * root / (1 - leverage);
      }
    }
  });

  result.pena =
      squared_changes(table, fit.inverse_factor,
                      deletion_matrix(table, fit.inverse_factor, result.deleted, engine), engine);
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (kept[row] != 0 && result.leverages[row] >= kFullLeverage) {
      result.deleted[row] = copies(row) == 1
                                ? delete_row(problem, kept, row, fit.coef, result.pena, engine)
                                : std::nan("");
    }
  }
  for (std::size_t row = 0; row < table.rows; ++row) {
    const double variance = static_cast<double>(p) * result.leverages[row] * copies(row);
    result.pena[row] = variance > 0 ? std::max(result.pena[row], 0.0) / variance : 0;
  }
  for (const std::size_t row : problem.remote_rows()) {
    result.leverages[row] = kInfinity;
    result.deleted[row] = result.pena[row] = std::nan("");
  }
  return result;
}

}  // namespace trimreg
