#include "certify/distinct_rows.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <utility>

namespace trimreg {
namespace {

using Keyed = std::pair<std::uint64_t, std::size_t>;  // a row's hash and position

// Rows in the order of their hashes, which shuffles them and brings repeats together.
std::vector<Keyed> rows_by_hash(TableView table, Engine& engine) {
  std::vector<std::uint64_t> hashes(table.rows);
  for_each_chunk(table.rows, 16 * table.predictors, engine, [&](const Chunk& chunk) {
    for (std::size_t j = 0; j <= table.predictors; ++j) {
      for (std::size_t i = chunk.begin; i < chunk.end(); ++i) {
        const double value = table.column(j)[i] + 0.0;  // -0 is 0
        std::uint64_t bits = 0;
        std::memcpy(&bits, &value, sizeof bits);
        hashes[i] = Random::mix(hashes[i] + bits + 1);
      }
    }
  });
  // A counting sort on the leading bits leaves only short runs to sort.
  const std::size_t buckets = table.rows / 4 + 1;
  const auto bucket_of = [buckets](std::uint64_t hash) { return (hash >> 32U) * buckets >> 32U; };
  std::vector<std::uint32_t> starts(buckets + 1);
  for (const std::uint64_t hash : hashes) {
    ++starts[bucket_of(hash)];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  engine.checkpoint();
  std::vector<Keyed> keyed(table.rows);
  for (std::size_t i = table.rows; i-- > 0;) {
    keyed[--starts[bucket_of(hashes[i])]] = {hashes[i], i};
  }
  for_each_chunk(buckets, 200, engine, [&](const Chunk& chunk) {
    for (std::size_t b = chunk.begin; b < chunk.end(); ++b) {
      std::sort(keyed.begin() + starts[b], keyed.begin() + starts[b + 1]);
    }
  });
  return keyed;
}

bool same_row(TableView table, std::size_t a, std::size_t b) {
  for (std::size_t j = 0; j <= table.predictors; ++j) {
    if (table.column(j)[a] != table.column(j)[b]) {
      return false;
    }
  }
  return true;
}

}  // namespace

Table distinct_rows(const Problem& problem, Engine& engine) {
  const Table restored = problem.remote_rows().empty() ? Table() : problem.with_remote_rows();
  return distinct_rows(problem.remote_rows().empty() ? problem.table() : restored.view(), engine);
}

Table distinct_rows(TableView whole, Engine& engine) {
  RowList rows;
  Vector weights;
  std::uint64_t last_hash = 0;
  for (const auto& [hash, row] : rows_by_hash(whole, engine)) {
    if (rows.empty() || hash != last_hash || !same_row(whole, row, rows.back())) {
      rows.push_back(row);
      weights.push_back(0);
    }
    weights.back() += whole.weights != nullptr ? whole.weights[row] : 1;
    last_hash = hash;
  }
  const bool weighted = whole.weights != nullptr || rows.size() < whole.rows;
  Table table(rows.size(), whole.predictors, weighted);
  engine.for_each(whole.predictors + 1, 40 * static_cast<double>(rows.size()), [&](std::size_t j) {
    const double* from = whole.column(j);
    std::transform(rows.begin(), rows.end(), table.column(j),
                   [from](std::size_t i) { return from[i]; });
  });
  if (weighted) {
    std::copy(weights.begin(), weights.end(), table.weights());
  }
  return table;
}

}  // namespace trimreg
