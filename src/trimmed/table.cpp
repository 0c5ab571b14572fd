#include "trimmed/table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace trimreg {
namespace {

// An odd number of cache lines, so that the columns do not compete for the same cache sets.
std::size_t stride_for(std::size_t rows) { return padded(rows) + 8; }

}  // namespace

Table::Table(std::size_t rows, std::size_t predictors, bool weighted)
    : values_(stride_for(rows) * (predictors + 1)),
      view_{values_.data(), stride_for(rows), rows, predictors} {
  for (std::size_t j = 0; j <= predictors; ++j) {
    std::fill(column(j) + rows, column(j) + padded(rows), j < predictors ? 0 : kInfinity);
  }
  if (weighted) {
    weights_ = Buffer(padded(rows));
    view_.weights = weights_.data();
    std::fill(weights() + rows, weights() + padded(rows), 0);
  }
}

Table::Table(TableView source, const RowList& rows)
    : Table(rows.size(), source.predictors, source.weights != nullptr) {
  for (std::size_t j = 0; j <= source.predictors; ++j) {
    const double* from = source.column(j);
    std::transform(rows.begin(), rows.end(), column(j), [from](std::size_t i) { return from[i]; });
  }
  if (source.weights != nullptr) {
    std::transform(rows.begin(), rows.end(), weights(),
                   [&source](std::size_t i) { return source.weights[i]; });
  }
}

void Table::exclude_row(std::size_t row) {
  for (std::size_t j = 0; j < view_.predictors; ++j) {
    column(j)[row] = 0;
  }
  response()[row] = kInfinity;
}

void Table::keep_predictors(const std::vector<std::size_t>& kept) {
  for (std::size_t j = 0; j <= kept.size(); ++j) {
    const std::size_t from = j < kept.size() ? kept[j] : view_.predictors;
    if (from != j) {
      std::copy_n(column(from), padded(view_.rows), column(j));
    }
  }
  view_.predictors = kept.size();
}

double total_weight(TableView table) {
  return table.weights != nullptr ? std::accumulate(table.weights, table.weights + table.rows, 0.0)
                                  : static_cast<double>(table.rows);
}

bool has_whole_weights(TableView table, double covered) {
  const auto whole = [](double weight) { return weight == std::floor(weight); };
  return whole(covered) && (table.weights == nullptr ||
                            std::all_of(table.weights, table.weights + table.rows, whole));
}

RowList sample_by_weight(const double* weights, std::size_t rows, std::size_t count,
                         Random random) {
  constexpr double kLargestProduct = 0x1p53;
  if (weights == nullptr) {
    return sample_rows(rows, count, random);
  }
  const double total = std::accumulate(weights, weights + rows, 0.0);
  const bool whole =
      total * static_cast<double>(count) < kLargestProduct &&
      std::all_of(weights, weights + rows, [](double w) { return w == std::floor(w); });
  RowList sample =
      whole ? sample_rows(static_cast<std::size_t>(total), count, random) : RowList(count);
  std::size_t row = 0;
  double reached = weights[0];
  for (std::size_t k = 0; k < sample.size(); ++k) {
    const double at =
        whole ? static_cast<double>(sample[k])
              : total * (static_cast<double>(k) + random.uniform()) / static_cast<double>(count);
    while (reached <= at && row + 1 < rows) {
      reached += weights[++row];
    }
    sample[k] = row;
  }
  return sample;
}

void for_each_chunk(std::size_t rows, std::size_t work_per_row, Engine& engine,
                    const std::function<void(const Chunk&)>& task) {
  const std::size_t count = chunk_count(rows);
  if (count == 1) {
    task({0, 0, rows});
    return;
  }
  engine.for_each(count, static_cast<double>(Chunk::kRows * work_per_row), [&](std::size_t index) {
    const std::size_t begin = index * Chunk::kRows;
    task({index, begin, std::min(Chunk::kRows, rows - begin)});
  });
}

Vector sum_over_chunks(TableView table, Engine& engine,
                       const std::function<void(const Chunk&, double*)>& add) {
  const std::size_t size = packed_size(table.predictors + 1);
  Matrix partial(size, chunk_count(table.rows));
  for_each_chunk(table.rows, size + 8 * table.predictors, engine,
                 [&](const Chunk& chunk) { add(chunk, partial.column(chunk.index)); });
  Vector total(size);
  for (std::size_t index = 0; index < partial.cols(); ++index) {
    add_scaled(total, 1, partial.column(index));
  }
  return total;
}

void compute_residuals(TableView table, const Vector& coef, double* out, Engine& engine) {
  for_each_chunk(table.rows, 8 * table.predictors, engine, [&](const Chunk& chunk) {
    const TableView rows = chunk.of(table);
    engine.kernels().subtract_fit(rows, rows.column(rows.predictors), coef.data(), rows.predictors,
                                  out + chunk.begin);
  });
}

Buffer residuals_of(TableView table, const Vector& coef, Engine& engine) {
  Buffer residuals(padded(table.rows));
  compute_residuals(table, coef, residuals.data(), engine);
  return residuals;
}

Table residual_table(TableView table, const double* residuals, const RowList& rows) {
  Table subset(table, rows);
  std::transform(rows.begin(), rows.end(), subset.response(),
                 [residuals](std::size_t i) { return residuals[i]; });
  return subset;
}

Vector cross_products(TableView table, const double* residuals, double limit, Engine& engine) {
  return sum_over_chunks(table, engine, [&](const Chunk& chunk, double* sums) {
    engine.kernels().add_cross_products(chunk.of(table), residuals + chunk.begin, limit, sums);
  });
}

}  // namespace trimreg
