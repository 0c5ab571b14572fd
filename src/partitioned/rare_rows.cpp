#include "partitioned/rare_rows.h"

#include <algorithm>
#include <cmath>

#include "linalg/decompositions.h"
#include "partitioned/slice.h"

namespace trimreg {
namespace {

constexpr double kRowsInEachDirection = 200;

// Far rows are shrunk, so that one of them cannot hide a direction's other rows. Precision weights
// are left out, as they change no row's direction.
Table shrunk_table(Dataset data, const Scaling& scaling, Engine& engine) {
  constexpr double kFar = 32;
  data.weights = nullptr;
  RowList remote;
  Table table = scaled_table(data, scaling, remote, engine);
  for_each_chunk(data.rows, 8 * data.columns, engine, [&](const Chunk& chunk) {
    Vector sizes(chunk.rows, kFar);
    for (std::size_t j = 0; j < data.columns; ++j) {
      const double* column = table.column(j) + chunk.begin;
      for (std::size_t i = 0; i < chunk.rows; ++i) {
        sizes[i] = std::max(sizes[i], std::fabs(column[i]));
      }
    }
    for (std::size_t i = 0; i < chunk.rows; ++i) {
      for (std::size_t j = 0; j < data.columns && sizes[i] > kFar; ++j) {
        table.column(j)[chunk.begin + i] *= kFar / sizes[i];
      }
    }
  });
  return table;
}

}  // namespace

Vector spread_sums(const Dataset& data, const Scaling& scaling, Engine& engine) {
  Table table = shrunk_table(data, scaling, engine);
  return cross_products(table.view(), table.response(), kAnyFinite, engine);
}

Matrix spread_factor(Vector sums, std::size_t columns) {
  constexpr double kRidge = 1e-11;  // above the rounding in the sums, for aliased columns
  for (std::size_t j = 0; j < columns; ++j) {
    sums[packed_index(j, j)] *= 1 + kRidge;
  }
  return invert_factor(semidefinite_factor(sums, columns, 0));
}

Vector rare_chances(const Dataset& data, const Scaling& scaling, const Matrix& inverse_factor,
                    Engine& engine) {
  const Table table = shrunk_table(data, scaling, engine);
  const Buffer leverages = leverages_of(table.view(), inverse_factor, engine);
  Vector chances(data.rows);
  for (std::size_t i = 0; i < data.rows; ++i) {
    chances[i] = std::min(1.0, kRowsInEachDirection * table.view().weight(i) * leverages[i]);
  }
  return chances;
}

bool has_every_direction(const Problem& sample, Engine& engine) {
  const Dataset& data = sample.data();
  if (sample.kept_columns().size() < data.columns) {
    return false;
  }
  const Matrix factor = spread_factor(spread_sums(data, sample.scaling(), engine), data.columns);
  const Vector chances = rare_chances(data, sample.scaling(), factor, engine);
  return *std::max_element(chances.begin(), chances.end()) < 1;
}

}  // namespace trimreg
