#include "trimmed/distinct_rows.h"

#include <algorithm>
#include <cstdint>

#include "runtime/hash.h"

namespace trimreg {
namespace {

std::vector<std::uint64_t> row_hashes(TableView table, Engine& engine) {
  std::vector<std::uint64_t> hashes(table.rows);
  for_each_chunk(table.rows, 16 * (table.predictors + 1), engine, [&](const Chunk& chunk) {
    for (std::size_t j = 0; j <= table.predictors; ++j) {
      for (std::size_t i = chunk.begin; i < chunk.end(); ++i) {
        hashes[i] = hash_with(hashes[i], table.column(j)[i]);
      }
    }
  });
  return hashes;
}

}  // namespace

Distinct distinct_rows(TableView table, Engine& engine, std::uint32_t* positions) {
  const std::vector<std::uint64_t> hashes = row_hashes(table, engine);
  unsigned bits = 1;
  while ((std::size_t{1} << bits) < 2 * table.rows) {
    ++bits;
  }
  std::vector<std::uint32_t> slots(std::size_t{1} << bits);  // positions in `distinct`, from 1
  Distinct distinct;
  distinct.rows.reserve(table.rows);
  distinct.weights.reserve(table.rows);
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (row % Chunk::kRows == 0) {
      engine.checkpoint();
    }
    __builtin_prefetch(&slots[hashes[std::min(row + 16, table.rows - 1)] >> (64 - bits)]);
    std::size_t slot = hashes[row] >> (64 - bits);
    const auto is_same = [&](std::size_t other) {
      return hashes[other] == hashes[row] && equal_rows(table, other, row);
    };
    while (slots[slot] != 0 && !is_same(distinct.rows[slots[slot] - 1])) {
      slot = (slot + 1) & (slots.size() - 1);
    }
    if (slots[slot] == 0) {
      distinct.rows.push_back(row);
      distinct.weights.push_back(0);
      slots[slot] = static_cast<std::uint32_t>(distinct.rows.size());
    }
    distinct.weights[slots[slot] - 1] += table.weight(row);
    if (positions != nullptr) {
      positions[row] = slots[slot] - 1;
    }
  }
  return distinct;
}

Table copy_distinct(TableView table, const Distinct& distinct, Engine& engine) {
  const RowList& rows = distinct.rows;
  const bool weighted = table.weights != nullptr || rows.size() < table.rows;
  Table copy(rows.size(), table.predictors, weighted);
  engine.for_each(table.predictors + 1, 40 * static_cast<double>(rows.size()), [&](std::size_t j) {
    std::transform(rows.begin(), rows.end(), copy.column(j),
                   [from = table.column(j)](std::size_t row) { return from[row]; });
  });
  if (weighted) {
    std::copy(distinct.weights.begin(), distinct.weights.end(), copy.weights());
  }
  return copy;
}

}  // namespace trimreg
