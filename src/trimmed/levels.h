#ifndef TRIMREG_TRIMMED_LEVELS_H
#define TRIMREG_TRIMMED_LEVELS_H

#include <cstdint>

#include "trimmed/problem.h"

namespace trimreg {

// A division of the rows into levels, each with an effect of its own.
struct Factor {
  std::vector<std::uint32_t> level_of_row;
  std::size_t levels = 1;
};

// Reads factors off the design matrix, whatever their contrasts: k adjacent columns that take
// only k + 1 patterns are one. The cells of several factors count too, if they are few enough,
// and so do the rows where a mostly constant column varies.
std::vector<Factor> find_factors(const Problem& problem, Engine& engine);

// Of a row from the centre of the data.
inline double squared_distance(TableView table, std::size_t row) {
  double square = 0;
  for (std::size_t j = 0; j <= table.predictors; ++j) {
    square += table.column(j)[row] * table.column(j)[row];
  }
  return square;
}

}  // namespace trimreg

#endif
