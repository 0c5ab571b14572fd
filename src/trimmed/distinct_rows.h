#ifndef TRIMREG_TRIMMED_DISTINCT_ROWS_H
#define TRIMREG_TRIMMED_DISTINCT_ROWS_H

#include <cstdint>

#include "trimmed/table.h"

namespace trimreg {

inline bool equal_predictors(TableView table, std::size_t a, std::size_t b) {
  for (std::size_t j = table.predictors; j-- > 0;) {
    if (table.column(j)[a] != table.column(j)[b]) {
      return false;
    }
  }
  return true;
}

inline bool equal_rows(TableView table, std::size_t a, std::size_t b) {
  const double* y = table.column(table.predictors);
  return y[a] == y[b] && equal_predictors(table, a, b);
}

struct Distinct {
  RowList rows;    // where each first appears
  Vector weights;  // of all its repeats
};

// `positions`, if given, gets each row's place among the distinct ones.
Distinct distinct_rows(TableView table, Engine& engine, std::uint32_t* positions = nullptr);

// Those rows, with their weights unless all are 1.
Table copy_distinct(TableView table, const Distinct& distinct, Engine& engine);

}  // namespace trimreg

#endif
