#include "trimmed/levels.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace trimreg {
namespace {

// Splits each level by a column's values, unless that gives more than `most` levels.
template <class Value>
std::optional<Factor> refine(const Factor& factor, const Value* column, std::size_t rows,
                             std::size_t most) {
  std::vector<std::vector<std::pair<Value, std::uint32_t>>> parts(factor.levels);
  Factor refined{{}, 0};
  refined.level_of_row.reserve(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    auto& seen = parts[factor.level_of_row.empty() ? 0 : factor.level_of_row[i]];
    auto part = std::find_if(seen.begin(), seen.end(),
                             [&](const auto& entry) { return entry.first == column[i]; });
    if (part == seen.end()) {
      if (refined.levels == most) {
        return std::nullopt;
      }
      part = seen.insert(part, {column[i], static_cast<std::uint32_t>(refined.levels++)});
    }
    refined.level_of_row.push_back(part->second);
  }
  return refined;
}

}  // namespace

std::vector<Factor> find_factors(const Problem& problem, Engine& engine) {
  const Dataset& data = problem.data();
  const std::vector<std::size_t>& columns = problem.kept_columns();
  std::vector<Factor> factors;
  for (std::size_t first = 0; first < columns.size();) {
    Factor run;
    std::size_t length = 0;  // of the longest run from `first` that is a factor
    for (std::size_t k = first; k < columns.size(); ++k) {
      engine.checkpoint();
      const std::size_t width = k - first + 1;
      const std::size_t most = length > 0 ? width + 1 : columns.size() - first + 1;
      std::optional<Factor> refined = refine(run, data.column(columns[k]), data.rows, most);
      if (!refined || refined->levels == 1) {
        break;
      }
      run = std::move(*refined);
      length = run.levels <= width + 1 ? width : 0;
    }
    if (length > 0) {
      factors.push_back(std::move(run));
    }
    first += std::max<std::size_t>(length, 1);
  }
  if (factors.size() > 1) {
    std::optional<Factor> cells = factors.front();
    for (std::size_t k = 1; k < factors.size() && cells; ++k) {
      cells = refine(*cells, factors[k].level_of_row.data(), data.rows, columns.size());
    }
    if (cells) {
      factors.push_back(std::move(*cells));
    }
  }
  return factors;
}

}  // namespace trimreg
