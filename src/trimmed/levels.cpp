#include "trimmed/levels.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

namespace trimreg {
namespace {

constexpr std::uint32_t kNone = UINT32_MAX;

// Splits each level by a column's values, unless that gives more than `most` levels.
template <class Value>
std::optional<Factor> refine(const Factor& factor, const Value* column, std::size_t rows,
                             std::size_t most) {
  // The parts of one level form a chain, which starts at that level's own place.
  struct Part {
    Value value{};
    std::uint32_t level = kNone;
    std::uint32_t next = kNone;
  };
  std::vector<Part> parts(factor.levels);
  Factor refined{{}, 0};
  refined.level_of_row.reserve(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    std::size_t at = factor.level_of_row.empty() ? 0 : factor.level_of_row[i];
    while (parts[at].level != kNone && parts[at].value != column[i]) {
      at = parts[at].next;
    }
    if (parts[at].level == kNone) {
      if (refined.levels == most) {
        return std::nullopt;
      }
      parts[at] = {column[i], static_cast<std::uint32_t>(refined.levels++),
                   static_cast<std::uint32_t>(parts.size())};
      parts.emplace_back();
    }
    refined.level_of_row.push_back(parts[at].level);
  }
  return refined;
}

// Whether each level has one value in this column, as with polynomial contrasts.
bool is_constant_within(const Factor& factor, const double* column) {
  Vector values;
  for (std::size_t i = 0; i < factor.level_of_row.size(); ++i) {
    const std::size_t level = factor.level_of_row[i];
    if (level == values.size()) {  // levels are numbered as they first appear
      values.push_back(column[i]);
    } else if (values[level] != column[i]) {
      return false;
    }
  }
  return !values.empty();
}

// A column that mostly has one value leaves its slope to the other rows, which act as a level.
std::optional<Factor> off_the_mode(const double* column, std::size_t rows, double centre) {
  const auto is_off = [centre](double value) { return value != centre; };
  const RowList sample = sample_rows(rows, 64, Random(0));
  const auto off = std::count_if(sample.begin(), sample.end(),
                                 [&](std::size_t row) { return is_off(column[row]); });
  if (2 * static_cast<std::size_t>(off) > sample.size() ||
      std::none_of(column, column + rows, is_off)) {
    return std::nullopt;
  }
  Factor factor{std::vector<std::uint32_t>(rows), 2};
  std::transform(column, column + rows, factor.level_of_row.begin(), is_off);
  return factor;
}

}  // namespace

std::vector<Factor> find_factors(const Problem& problem, Engine& engine) {
  const Dataset& data = problem.data();
  const std::vector<std::size_t>& columns = problem.kept_columns();
  std::vector<Factor> factors;
  std::vector<Factor> sparse;
  for (std::size_t first = 0; first < columns.size();) {
    Factor run;
    std::size_t length = 0;  // of the longest run from `first` that is a factor
    for (std::size_t k = first; k < columns.size(); ++k) {
      engine.checkpoint();
      const std::size_t width = k - first + 1;
      const std::size_t most = length > 0 ? width + 1 : columns.size() - first + 1;
      if (!is_constant_within(run, data.column(columns[k]))) {
        std::optional<Factor> refined = refine(run, data.column(columns[k]), data.rows, most);
        if (!refined || refined->levels == 1) {
          break;
        }
        run = std::move(*refined);
      }
      length = run.levels <= width + 1 ? width : 0;
    }
    if (length > 0) {
      factors.push_back(std::move(run));
    } else if (std::optional<Factor> level = off_the_mode(data.column(columns[first]), data.rows,
                                                          problem.centres()[columns[first]])) {
      sparse.push_back(std::move(*level));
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
  std::move(sparse.begin(), sparse.end(), std::back_inserter(factors));
  return factors;
}

}  // namespace trimreg
