#include "fast/repeats.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace trimreg {
namespace {

constexpr double kMostDistinct = 0.8;  // as a share of the total weight

bool equal_rows(TableView table, std::size_t a, std::size_t b) {
  for (std::size_t j = table.predictors + 1; j-- > 0;) {
    if (table.column(j)[a] != table.column(j)[b]) {
      return false;
    }
  }
  return true;
}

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

std::vector<std::uint64_t> row_hashes(TableView table, Engine& engine) {
  std::vector<std::uint64_t> hashes(table.rows);
  for_each_chunk(table.rows, 16 * (table.predictors + 1), engine, [&](const Chunk& chunk) {
    for (std::size_t j = 0; j <= table.predictors; ++j) {
      for (std::size_t i = chunk.begin; i < chunk.end(); ++i) {
        const double value = table.column(j)[i] + 0.0;  // -0 becomes 0
        std::uint64_t bits = 0;
        std::memcpy(&bits, &value, sizeof bits);
        bits ^= hashes[i];
        hashes[i] = (bits ^ (bits >> 32U)) * 0x9e3779b97f4a7c15U;
      }
    }
  });
  return hashes;
}

struct Distinct {
  RowList rows;
  Vector weights;
};

Distinct distinct_rows(TableView table, Engine& engine) {
  const std::vector<std::uint64_t> hashes = row_hashes(table, engine);
  unsigned bits = 1;
  while ((std::size_t{1} << bits) < 2 * table.rows) {
    ++bits;
  }
  std::vector<std::uint32_t> slots(std::size_t{1} << bits);  // positions in `distinct`, from 1
  Distinct distinct;
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (row % Chunk::kRows == 0) {
      engine.checkpoint();
    }
    std::size_t slot = hashes[row] >> (64 - bits);
    while (slots[slot] != 0 && !equal_rows(table, distinct.rows[slots[slot] - 1], row)) {
      slot = (slot + 1) & (slots.size() - 1);
    }
    if (slots[slot] == 0) {
      distinct.rows.push_back(row);
      distinct.weights.push_back(0);
      slots[slot] = static_cast<std::uint32_t>(distinct.rows.size());
    }
    distinct.weights[slots[slot] - 1] += table.weight(row);
  }
  return distinct;
}

Table weighted_copy(TableView table, const Distinct& distinct) {
  Table copy(distinct.rows.size(), table.predictors, true);
  for (std::size_t j = 0; j <= table.predictors; ++j) {
    std::transform(distinct.rows.begin(), distinct.rows.end(), copy.column(j),
                   [from = table.column(j)](std::size_t row) { return from[row]; });
  }
  std::copy(distinct.weights.begin(), distinct.weights.end(), copy.weights());
  return copy;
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

std::optional<Table> standard_repeats(TableView table, Engine& engine) {
  const bool weighted = table.weights != nullptr;
  if (weighted && !std::all_of(table.weights, table.weights + table.rows,
                               [](double weight) { return weight == std::floor(weight); })) {
    return std::nullopt;
  }
  const double total = total_weight(table);
  if (seems_repeated(table, total)) {
    const Distinct distinct = distinct_rows(table, engine);
    if (static_cast<double>(distinct.rows.size()) < kMostDistinct * total) {
      return distinct.rows.size() < table.rows ? std::optional(weighted_copy(table, distinct))
                                               : std::nullopt;
    }
  }
  return weighted ? std::optional(written_out(table)) : std::nullopt;
}

}  // namespace trimreg
