#include "fast/location.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace trimreg {
namespace {

// Sorts in pieces, so that the work can be shared and interrupted.
void sort_values(double* begin, double* end, Engine& engine) {
  constexpr std::ptrdiff_t kPiece = 1 << 16;
  if (end - begin <= kPiece) {
    std::sort(begin, end);
    return;
  }
  double* middle = begin + (end - begin) / 2;
  std::nth_element(begin, middle, end);
  engine.for_each(2, 100 * static_cast<double>(end - begin), [&](std::size_t half) {
    sort_values(half == 0 ? begin : middle, half == 0 ? middle : end, engine);
  });
}

struct Moments {
  double sum = 0;
  double squares = 0;

  void add(double value) {
    sum += value;
    squares += value * value;
  }
};

double constant_predictor(TableView table) {
  const double* y = table.column(1);
  return table.column(
      0)[std::find_if(y, y + table.rows - 1, [](double v) { return v < kInfinity; }) - y];
}

}  // namespace

bool is_location_problem(TableView table) {
  if (table.predictors != 1) {
    return false;
  }
  const double level = constant_predictor(table);
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (table.column(0)[i] != level && table.column(1)[i] < kInfinity) {
      return false;
    }
  }
  return true;
}

Candidate best_location(TableView table, std::size_t covered, Engine& engine) {
  Vector y;
  y.reserve(table.rows);
  std::copy_if(table.column(1), table.column(1) + table.rows, std::back_inserter(y),
               [](double v) { return v < kInfinity; });
  sort_values(y.data(), y.data() + y.size(), engine);

  // Every window holds one pivot. Sums run outwards from it and are never subtracted, so a value
  // outside a window cannot spoil that window's sums.
  const auto count = static_cast<double>(covered);
  double best_mean = 0;
  double best_cost = kInfinity;
  std::vector<Moments> before(covered);
  for (std::size_t pivot = covered - 1; pivot < y.size(); pivot += covered) {
    for (std::size_t k = 1; k < covered; ++k) {
      before[k] = before[k - 1];
      before[k].add(y[pivot - k] - y[pivot]);
    }
    Moments after;
    for (std::size_t k = 0; k < covered && pivot + k < y.size(); ++k) {
      after.add(y[pivot + k] - y[pivot]);
      const Moments& rest = before[covered - 1 - k];
      const double shift = (after.sum + rest.sum) / count;
      const double cost = after.squares + rest.squares - count * shift * shift;
      if (cost < best_cost) {
        best_cost = cost;
        best_mean = y[pivot] + shift;
      }
    }
  }
  return {{best_mean / constant_predictor(table)}, std::max(best_cost, 0.0)};
}

}  // namespace trimreg
