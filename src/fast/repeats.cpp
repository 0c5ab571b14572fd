#include "fast/repeats.h"

#include <algorithm>

#include "trimmed/distinct_rows.h"

namespace trimreg {
namespace {

constexpr double kMostDistinct = 0.8;  // as a share of the total weight

// Hashing every row would slow all fits. Many repeats show as runs, or else the last row is
// likely to be one, as it is when copies are appended.
bool seems_repeated(TableView table, double total) {
  const std::size_t last = table.rows - 1;
  const double* y = table.column(table.predictors);
  std::size_t runs = table.rows;
  for (std::size_t row = 0; row < last; ++row) {
    if (y[row] == y[last] && equal_rows(table, row, last)) {
      return true;
    }
    if (y[row] == y[row + 1] && equal_rows(table, row, row + 1)) {
      --runs;
    }
  }
  return table.weight(last) > 1 || static_cast<double>(runs) < kMostDistinct * total;
}

Table written_out(TableView table) {
  RowList rows;
  for (std::size_t row = 0; row < table.rows; ++row) {
    rows.insert(rows.end(), static_cast<std::size_t>(table.weights[row]), row);
  }
  table.weights = nullptr;
  return {table, rows};
}

}  // namespace

std::optional<Table> standard_repeats(TableView table, double covered, Engine& engine) {
  const bool weighted = table.weights != nullptr;
  if (!has_whole_weights(table, covered)) {
    return std::nullopt;
  }
  const double total = total_weight(table);
  if (seems_repeated(table, total)) {
    const Distinct distinct = distinct_rows(table, engine);
    if (static_cast<double>(distinct.rows.size()) < kMostDistinct * total) {
      return distinct.rows.size() < table.rows
                 ? std::optional(copy_distinct(table, distinct, engine))
                 : std::nullopt;
    }
  }
  return weighted ? std::optional(written_out(table)) : std::nullopt;
}

}  // namespace trimreg
