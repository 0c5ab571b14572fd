#include "fast/location.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace trimreg {
namespace {

// Sorts in pieces, so that the work can be shared and interrupted.
template <class Item>
void sort_values(Item* begin, Item* end, Engine& engine) {
  constexpr std::ptrdiff_t kPiece = 1 << 16;
  if (end - begin <= kPiece) {
    std::sort(begin, end);
    return;
  }
  Item* middle = begin + (end - begin) / 2;
  std::nth_element(begin, middle, end);
  engine.for_each(2, 100 * static_cast<double>(end - begin), [&](std::size_t half) {
    sort_values(half == 0 ? begin : middle, half == 0 ? middle : end, engine);
  });
}

// The finite responses in rising order.
struct Sorted {
  Vector values;
  Vector weights;  // empty if all are 1

  [[nodiscard]] double weight(std::size_t i) const { return weights.empty() ? 1 : weights[i]; }
};

Sorted sorted_response(TableView table, Engine& engine) {
  const double* y = table.column(1);
  Sorted sorted;
  sorted.values.reserve(table.rows);
  if (table.weights == nullptr) {
    std::copy_if(y, y + table.rows, std::back_inserter(sorted.values),
                 [](double v) { return v < kInfinity; });
    sort_values(sorted.values.data(), sorted.values.data() + sorted.values.size(), engine);
    return sorted;
  }
  std::vector<std::pair<double, double>> pairs;
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (y[i] < kInfinity) {
      pairs.emplace_back(y[i], table.weights[i]);
    }
  }
  sort_values(pairs.data(), pairs.data() + pairs.size(), engine);
  for (const auto& [value, weight] : pairs) {
    sorted.values.push_back(value);
    sorted.weights.push_back(weight);
  }
  return sorted;
}

struct Moments {
  double weight = 0;
  double sum = 0;
  double squares = 0;

  [[nodiscard]] Moments with(double value, double more) const {
    return {weight + more, sum + more * value, squares + more * value * value};
  }
  Moments operator-(const Moments& other) const {
    return {weight - other.weight, sum - other.sum, squares - other.squares};
  }
};

struct Location {
  double value = 0;
  double cost = kInfinity;
};

// The windows that start with a whole row. Each holds one pivot, and sums run outwards from that,
// so a value outside a window cannot spoil that window's sums.
class Windows {
 public:
  Windows(const Sorted& y, Trimming trimming) : y_(y), trimming_(trimming) {}

  Location best() {
    constexpr double kClearlyLower = 1 - 1e-12;  // so that rounding does not choose among ties
    Location best;
    for (first_ = 0; choose_pivot(); first_ = pivot_ + 1) {
      for (std::size_t begin = first_, last = pivot_; begin <= pivot_; ++begin) {
        if (!extend(begin, last)) {
          return best;
        }
        const Location fit = fit_window(begin, last);
        best = fit.cost < best.cost * kClearlyLower ? fit : best;
      }
    }
    return best;
  }

 private:
  [[nodiscard]] double offset(std::size_t row) const { return y_.values[row] - y_.values[pivot_]; }
  // Over the rows from `begin` up to, but without, `end`.
  [[nodiscard]] Moments between(std::size_t begin, std::size_t end) const {
    return running_[end - first_] - running_[begin - first_];
  }

  bool choose_pivot() {
    double weight = 0;
    for (pivot_ = first_; pivot_ < y_.values.size(); ++pivot_) {
      weight += y_.weight(pivot_);
      if (weight >= trimming_.enough()) {
        running_.assign(pivot_ + 1 - first_, {});
        for (std::size_t row = pivot_; row-- > first_;) {
          running_[row - first_] = running_[row + 1 - first_].with(offset(row), -y_.weight(row));
        }
        median_ = first_;
        return true;
      }
    }
    return false;
  }

  bool extend(std::size_t begin, std::size_t& last) {
    while (between(begin, last).weight + y_.weight(last) < trimming_.enough()) {
      running_.push_back(running_.back().with(offset(last), y_.weight(last)));
      if (++last == y_.values.size()) {
        return false;
      }
    }
    return true;
  }

  Location fit_window(std::size_t begin, std::size_t last) {
    if (trimming_.criterion == Criterion::kLms) {
      const double half = (y_.values[last] - y_.values[begin]) / 2;
      return {y_.values[begin] + half, half * half};
    }
    const Moments whole_rows = between(begin, last);
    const Moments all = whole_rows.with(offset(last), trimming_.covered - whole_rows.weight);
    if (trimming_.criterion == Criterion::kLts) {
      const double shift = all.sum / all.weight;
      return {y_.values[pivot_] + shift, std::max(all.squares - all.sum * shift, 0.0)};
    }
    median_ = std::max(median_, begin);
    while (median_ < last && between(begin, median_ + 1).weight < all.weight / 2) {
      ++median_;
    }
    const Moments below = between(begin, median_);
    const Moments excess = all - below - below;
    return {y_.values[median_], std::max(excess.sum - excess.weight * offset(median_), 0.0)};
  }

  const Sorted& y_;
  Trimming trimming_;
  std::size_t first_ = 0;
  std::size_t pivot_ = 0;
  std::size_t median_ = 0;
  std::vector<Moments> running_;  // for the rows from `first_` on; 0 at the pivot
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

Candidate best_location(TableView table, Trimming trimming, Engine& engine) {
  Sorted y = sorted_response(table, engine);
  Location best = Windows(y, trimming).best();
  // The cost is concave in how two end rows share their weight, so one of the two is whole.
  if (table.weights != nullptr && trimming.criterion != Criterion::kLms) {
    std::reverse(y.values.begin(), y.values.end());
    std::reverse(y.weights.begin(), y.weights.end());
    std::transform(y.values.begin(), y.values.end(), y.values.begin(), std::negate<>());
    const Location mirrored = Windows(y, trimming).best();
    if (mirrored.cost < best.cost * (1 - 1e-12)) {
      best = {-mirrored.value, mirrored.cost};
    }
  }
  const Vector coef{best.value / constant_predictor(table)};
  return {coef, trimmed_cost(table, trimming, coef, engine)};
}

}  // namespace trimreg
