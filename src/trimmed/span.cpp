#include "trimmed/span.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/decompositions.h"

namespace trimreg {
namespace {

Span factorise(TableView table, RowList rows, const SpanOptions& options, Engine& engine) {
  Matrix shrunk(rows.size(), table.predictors);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double shrink = 1 / row_size(table, rows[i], table.predictors);
    for (std::size_t j = 0; j < table.predictors; ++j) {
      shrunk(i, j) = shrink * table.column(j)[rows[i]];
    }
  }
  Vector norms = column_norms(shrunk);
  Vector tolerances(norms.size());
  for (std::size_t j = 0; j < norms.size(); ++j) {
    const double noise = options.rounding.empty() ? 0 : options.rounding[j];
    tolerances[j] =
        std::max(options.tolerance * norms[j], noise * std::sqrt(static_cast<double>(rows.size())));
  }
  return {std::move(rows), ordered_qr(std::move(shrunk), tolerances, engine), std::move(norms)};
}

}  // namespace

double row_size(TableView table, std::size_t row, std::size_t columns) {
  double size = 1;
  for (std::size_t j = 0; j < columns; ++j) {
    size = std::max(size, std::fabs(table.column(j)[row]));
  }
  return size;
}

std::vector<MovedRow> rows_moved_by(TableView table, const Vector& direction, Engine& engine) {
  constexpr double kRounding = 1e-9;
  double length = 0;
  for (std::size_t j = 0; j < table.predictors; ++j) {
    length = std::max(length, std::fabs(direction[j]));
  }
  std::vector<MovedRow> moved;
  Buffer fall(Chunk::kRows);
  for (std::size_t begin = 0; begin < table.rows; begin += Chunk::kRows) {
    engine.checkpoint();
    const Chunk chunk{0, begin, std::min(Chunk::kRows, table.rows - begin)};
    engine.kernels().subtract_fit(chunk.of(table), nullptr, direction.data(), table.predictors,
                                  fall.data());
    for (std::size_t i = 0; i < chunk.rows; ++i) {
      const double size = std::fabs(fall[i]) / length;
      const double strength =
          size > kRounding ? size / row_size(table, begin + i, table.predictors) : 0;
      if (strength > kRounding) {
        moved.push_back({begin + i, -fall[i], strength});
      }
    }
  }
  return moved;
}

std::vector<Vector> Span::free_directions() const {
  std::vector<Vector> directions;
  Matrix inverse;
  for (std::size_t j = 0; j < factor.cols(); ++j) {
    if (dependent(j)) {
      if (directions.empty()) {
        inverse = invert_factor(factor);
      }
      directions.emplace_back(inverse.column(j), inverse.column(j) + inverse.rows());
    }
  }
  return directions;
}

Span span_rows(TableView table, RowList rows, const SpanOptions& options, Engine& engine) {
  for (std::size_t last_missing = table.predictors + 1;;) {
    Span span = factorise(table, std::move(rows), options, engine);
    const std::vector<Vector> missing = span.free_directions();
    if (missing.empty() || missing.size() >= last_missing) {
      return span;
    }
    last_missing = missing.size();
    rows = span.rows;
    for (const Vector& direction : missing) {
      MovedRow best;
      for (const MovedRow& moved : rows_moved_by(table, direction, engine)) {
        if (moved.strength > best.strength && options.eligible(moved.row)) {
          best = moved;
        }
      }
      if (best.strength > 0 && std::find(rows.begin(), rows.end(), best.row) == rows.end()) {
        rows.push_back(best.row);
      }
    }
    if (rows.size() == span.rows.size()) {
      return span;
    }
  }
}

Span span_of_table(TableView table, const SpanOptions& options, Engine& engine) {
  RowList rows = sample_rows(table.rows, 128 + 4 * table.predictors, Random(0));
  rows.erase(std::remove_if(rows.begin(), rows.end(), std::not_fn(options.eligible)), rows.end());
  return span_rows(table, std::move(rows), options, engine);
}

Span span_above_rounding(TableView table, SpanOptions options, const RowList& trusted,
                         Engine& engine) {
  constexpr double kMargin = 16;
  const Vector rounding = options.rounding;
  for (;;) {
    Span span = span_of_table(table, options, engine);
    const Matrix mixes = invert_factor(span.factor);
    const auto is_noise = [&](std::size_t j) {
      double noise = 0;
      for (std::size_t i = 0; i <= j; ++i) {
        noise += std::fabs(mixes(i, j)) * rounding[i];
      }
      return !span.dependent(j) && !std::binary_search(trusted.begin(), trusted.end(), j) &&
             kMargin * noise * std::sqrt(static_cast<double>(span.rows.size())) > 1;
    };
    std::size_t j = 0;
    while (j < table.predictors && !is_noise(j)) {
      ++j;
    }
    if (j == table.predictors) {
      return span;
    }
    options.rounding[j] = kInfinity;
  }
}

std::vector<Vector> free_directions(TableView table, const SpanOptions& options, Engine& engine) {
  return span_of_table(table, options, engine).free_directions();
}

}  // namespace trimreg
