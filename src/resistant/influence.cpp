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

// M = sum of (e / (1 - h))^2 q q' over the kept rows, packed.
Vector deletion_matrix(TableView table, const Matrix& inverse_factor, const FittedRows& fit,
                       const Vector& leverages, Engine& engine) {
  constexpr double kFullLeverage = 1 - 1e-10;  // deleting such a row moves no other row's fit
  return sum_over_chunks(table, engine, [&](const Chunk& chunk, double* sums) {
    Table q = transformed(chunk.of(table), inverse_factor, engine);
    double* deleted = q.response();
    for (std::size_t i = 0, row = chunk.begin; i < chunk.rows; ++i, ++row) {
      const bool counts = fit.kept[row] != 0 && leverages[row] < kFullLeverage;
      deleted[i] = counts ? fit.residuals[row] / (1 - leverages[row]) : 0;
    }
    for (std::size_t j = 0; j < table.predictors; ++j) {
      std::transform(deleted, deleted + chunk.rows, q.column(j), q.column(j), std::multiplies<>());
    }
    engine.kernels().add_cross_products(q.view(), deleted, kAnyFinite, sums);
  });
}

}  // namespace

Influence measure_influence(const Problem& problem, FittedRows fit, Engine& engine) {
  const TableView table = problem.table();
  const std::size_t p = table.predictors;
  const std::size_t work = 8 * packed_size(p + 1);
  const auto copies = [&fit](std::size_t row) {
    return fit.copies != nullptr ? fit.copies[row] : 1;
  };
  for (const std::size_t row : problem.remote_rows()) {
    fit.kept[row] = 0;
  }
  const Matrix inverse_factor = fit_subset(table, fit.kept, Vector(p), engine).inverse_factor;

  Influence result{Vector(table.rows), Vector(table.rows)};
  for_each_chunk(table.rows, work, engine, [&](const Chunk& chunk) {
    Buffer leverages(padded(chunk.rows));
    engine.kernels().leverages(chunk.of(table), inverse_factor, leverages.data());
    for (std::size_t row = chunk.begin; row < chunk.end(); ++row) {
      result.leverages[row] = leverages[row - chunk.begin] / copies(row);
    }
  });

  // q' M q = sum over j of q_j (M_jj q_j + 2 sum over k < j of M_jk q_k).
  Vector folded = deletion_matrix(table, inverse_factor, fit, result.leverages, engine);
  for (std::size_t j = 0; j < p; ++j) {
    folded[packed_index(j, j)] /= 2;
  }
  for_each_chunk(table.rows, 2 * work, engine, [&](const Chunk& chunk) {
    Table q = transformed(chunk.of(table), inverse_factor, engine);
    Buffer partial(padded(chunk.rows));
    double* pena = result.pena.data() + chunk.begin;
    for (std::size_t j = 0; j < p; ++j) {
      engine.kernels().subtract_fit(q.view(), nullptr, folded.data() + packed_index(j, 0), j + 1,
                                    partial.data());
      const double* column = q.column(j);
      for (std::size_t i = 0, rows = chunk.rows; i < rows; ++i) {
        pena[i] -= 2 * partial[i] * column[i];
      }
    }
    for (std::size_t row = chunk.begin; row < chunk.end(); ++row) {
      const double variance = static_cast<double>(p) * result.leverages[row] * copies(row);
      result.pena[row] = variance > 0 ? std::max(result.pena[row], 0.0) / variance : 0;
    }
  });
  for (const std::size_t row : problem.remote_rows()) {
    result.leverages[row] = kInfinity;
    result.pena[row] = std::nan("");
  }
  return result;
}

}  // namespace trimreg
