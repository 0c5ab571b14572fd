#include "certify/proof_rows.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "trimmed/distinct_rows.h"
#include "trimmed/span.h"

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
  RowList rows = every_row(table.rows);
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

RowList rows_beyond(TableView table, double largest, Engine& engine) {
  bool any = false;
  for (std::size_t j = 0; !any && j <= table.predictors; ++j) {
    engine.checkpoint();
    any = engine.kernels().count_at_most({table.column(j), table.rows, true}, largest) < table.rows;
  }
  RowList rows;
  for (std::size_t i = 0; any && i < table.rows; ++i) {
    if (row_size(table, i, table.predictors + 1) > largest) {
      rows.push_back(i);
    }
  }
  return rows;
}

void shrink_rows(Table& table, double largest, Engine& engine) {
  const std::size_t columns = table.view().predictors + 1;
  for (const std::size_t i : rows_beyond(table.view(), largest, engine)) {
    const int excess = std::ilogb(row_size(table.view(), i, columns) / largest) + 1;
    for (std::size_t j = 0; j < columns; ++j) {
      table.column(j)[i] = std::ldexp(table.column(j)[i], -excess);
    }
  }
}

Table proof_rows(TableView whole, Criterion criterion, Engine& engine) {
  Distinct distinct = distinct_rows(whole, engine);
  shuffle(distinct);
  Table table = copy_distinct(whole, distinct, engine);
  if (criterion == Criterion::kLms && shares_predictors(table.view())) {
    return sorted_copy(table.view(), engine);
  }
  return table;
}

}  // namespace trimreg
