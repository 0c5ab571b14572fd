#ifndef TRIMREG_RUNTIME_SAMPLING_H
#define TRIMREG_RUNTIME_SAMPLING_H

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "runtime/random.h"

namespace trimreg {

using RowList = std::vector<std::size_t>;

inline RowList every_row(std::size_t total) {
  RowList rows(total);
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  return rows;
}

// The number of ways to choose `count` out of `total`, or some number above `enough`.
inline double choices(std::size_t total, std::size_t count, double enough) {
  if (count > total) {
    return 0;
  }
  double ways = 1;
  for (std::size_t k = 0; k < std::min(count, total - count) && ways <= enough; ++k) {
    ways *= static_cast<double>(total - k) / static_cast<double>(k + 1);
  }
  return ways;
}

// `count` distinct rows out of `total`, in order: one from each of `count` equal stretches, so
// that sorted data is sampled evenly. All rows where there are no more than `count`.
inline RowList sample_rows(std::size_t total, std::size_t count, Random random) {
  count = std::min(count, total);
  RowList rows(count);
  std::size_t begin = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t end = (k + 1) * total / count;
    rows[k] = begin + random.below(end - begin);
    begin = end;
  }
  return rows;
}

}  // namespace trimreg

#endif
