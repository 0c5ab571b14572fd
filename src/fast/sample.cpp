#include "fast/sample.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "trimmed/span.h"

namespace trimreg {
namespace {

Table unweighted_copy(TableView table, const RowList& rows) {
  table.weights = nullptr;
  return {table, rows};
}

}  // namespace

Sample::Sample(TableView whole, Trimming trimming, std::size_t size, Random random, Rank rank,
               Engine& engine)
    : view_(whole), trimming_(trimming) {
  if (size + size / 2 >= whole.rows) {
    return;
  }
  RowList rows = sample_by_weight(whole.weights, whole.rows, size, random);
  if (rank == Rank::kFull) {
    rows = span_rows(whole, std::move(rows), {}, engine).rows;
  }
  copy_ = unweighted_copy(whole, rows);
  view_ = copy_.view();
  trimming_.covered = std::max(
      static_cast<double>(whole.predictors + 1),
      std::floor(trimming.covered * static_cast<double>(rows.size()) / total_weight(whole)));
}

Table rows_to_draw(TableView weighted, Random random, Engine& engine) {
  constexpr std::size_t kMostDraws = 2048;
  const std::size_t n = weighted.rows;
  RowList rows = sample_by_weight(weighted.weights, n, std::min(4 * n, kMostDraws), random);
  if (n > kMostDraws) {
    return unweighted_copy(weighted, span_rows(weighted, std::move(rows), {}, engine).rows);
  }
  for (std::size_t row = 0; row < n; ++row) {
    rows.push_back(row);
  }
  return unweighted_copy(weighted, rows);
}

}  // namespace trimreg
