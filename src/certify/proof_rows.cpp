#include "certify/proof_rows.h"

#include <algorithm>
#include <utility>

#include "trimmed/distinct_rows.h"

namespace trimreg {
namespace {

void shuffle(Distinct& distinct) {
  Random random(0);
  for (std::size_t k = distinct.rows.size(); k > 1; --k) {
    const std::size_t other = random.below(k);
    std::swap(distinct.rows[k - 1], distinct.rows[other]);
    std::swap(distinct.weights[k - 1], distinct.weights[other]);
  }
}

bool shares_predictors(TableView shuffled) {
  shuffled.rows = std::min(shuffled.rows, Chunk::kRows);
  const std::size_t probes = std::min<std::size_t>(shuffled.rows, 16);
  std::size_t shared = 0;
  for (std::size_t probe = 0; probe < probes; ++probe) {
    std::size_t row = 0;
    while (row < shuffled.rows && (row == probe || !equal_predictors(shuffled, row, probe))) {
      ++row;
    }
    shared += static_cast<std::size_t>(row < shuffled.rows);
  }
  return 4 * shared >= probes;
}

Table sorted_copy(TableView table, Engine& engine) {
  RowList rows = sample_rows(table.rows, table.rows, Random());
  std::size_t comparisons = 0;
  std::sort(rows.begin(), rows.end(), [&](std::size_t a, std::size_t b) {
    if (++comparisons % (16 * Chunk::kRows) == 0) {
      engine.checkpoint();
    }
    std::size_t j = 0;
    while (j < table.predictors && table.column(j)[a] == table.column(j)[b]) {
      ++j;
    }
    return table.column(j)[a] < table.column(j)[b];
  });
  return {table, rows};
}

}  // namespace

Table proof_rows(const Problem& problem, Criterion criterion, Engine& engine) {
  const Table restored = problem.remote_rows().empty() ? Table() : problem.with_remote_rows();
  const TableView whole = problem.remote_rows().empty() ? problem.table() : restored.view();
  Distinct distinct = distinct_rows(whole, engine);
  shuffle(distinct);
  Table table = copy_distinct(whole, distinct, engine);
  if (criterion == Criterion::kLms && shares_predictors(table.view())) {
    return sorted_copy(table.view(), engine);
  }
  return table;
}

}  // namespace trimreg
