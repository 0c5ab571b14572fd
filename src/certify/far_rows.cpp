#include "certify/far_rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "certify/proof_rows.h"

namespace trimreg {
namespace {

// Sizes are in the table's spreads, and these are their powers of 2.
constexpr int kAlwaysOrdinary = 4;
constexpr int kAlwaysFar = 30;
constexpr int kGap = 2;
// A row whose response dwarfs its predictors needs such huge slopes that boxes soon rule it out.
constexpr double kSteepest = 1e3;
constexpr double kLargest = 0x1p1005;  // leaves room for that factor

// The size at which a column's values first leave a wide gap. A long tail has none.
double ordinary_limit(TableView table, std::size_t column) {
  std::array<bool, kAlwaysFar + kGap + 1> taken{};
  std::for_each(table.column(column), table.column(column) + table.rows, [&taken](double z) {
    if (std::fabs(z) >= 1 << kAlwaysOrdinary) {
      taken[std::min(std::ilogb(z), kAlwaysFar + kGap)] = true;
    }
  });
  std::fill(taken.begin() + kAlwaysFar, taken.end(), false);
  const auto gap = std::search_n(taken.begin() + kAlwaysOrdinary, taken.end(), kGap, false);
  return std::ldexp(1, static_cast<int>(gap - taken.begin()));
}

// A difference that is all rounding is 0, so that parallel rows stay parallel.
double cancel(double value, double taken) {
  return std::fabs(value - taken) <= 8 * kEpsilon * std::fabs(taken) ? 0 : value - taken;
}

struct FarRow {
  std::size_t row;
  std::size_t column;
  double size;
};

std::vector<FarRow> farthest_first(TableView table, const Vector& limits) {
  std::vector<FarRow> far;
  for (std::size_t i = 0; i < table.rows; ++i) {
    FarRow row{i, 0, 0};
    for (std::size_t j = 0; j < table.predictors; ++j) {
      const double size = std::fabs(table.column(j)[i]);
      row = size > std::max(limits[j], row.size) ? FarRow{i, j, size} : row;
    }
    if (row.size > 0 && std::fabs(table.column(table.predictors)[i]) / kSteepest <= row.size) {
      far.push_back(row);
    }
  }
  std::stable_sort(far.begin(), far.end(),
                   [](const FarRow& a, const FarRow& b) { return a.size > b.size; });
  return far;
}

bool joins(TableView table, const Vector& limits, const FarRow& pivot, std::size_t row) {
  constexpr double kLeastMultiple = 1e-3;
  const double multiple = table.column(pivot.column)[row] / table.column(pivot.column)[pivot.row];
  bool near = std::fabs(multiple) >= kLeastMultiple;
  for (std::size_t j = 0; near && j <= table.predictors; ++j) {
    const double* z = table.column(j);
    near = j == pivot.column || std::fabs(cancel(z[row], multiple * z[pivot.row])) <= 2 * limits[j];
  }
  return near;
}

}  // namespace

bool may_have_far_rows(const Problem& problem, Engine& engine) {
  const TableView table = problem.table();
  bool found = !problem.remote_rows().empty();
  for (std::size_t j = 0; !found && j < table.predictors; ++j) {
    const Values column{table.column(j), table.rows, true};
    found = engine.kernels().count_at_most(column, 1 << (kAlwaysOrdinary + kGap)) < table.rows;
  }
  return found;
}

Case::Case(const Problem& problem, Engine& engine)
    : rows_(problem.with_remote_rows(false)), entered_(problem.table().rows) {
  const Table shrunk = problem.remote_rows().empty() ? Table() : problem.with_remote_rows();
  for (const std::size_t i : problem.remote_rows()) {
    for (std::size_t j = 0; std::isinf(rows_.response()[i]); ++j) {
      rows_.column(j)[i] = shrunk.view().column(j)[i];
    }
  }
  shrink_rows(rows_, kLargest, engine);
}

std::vector<RowList> Case::required() const {
  std::vector<RowList> sets(pivots_.size());
  for (std::size_t k = 0; k < sets.size(); ++k) {
    for (std::size_t i = 0; i < entered_.size(); ++i) {
      if ((entered_[i] >> k & 1U) != 0) {
        sets[k].push_back(i);
      }
    }
  }
  return sets;
}

std::vector<FarCluster> Case::clusters(double covered, Engine& engine) const {
  constexpr std::size_t kMostPivots = 512;
  // Boxes manage a few rows that are not very far: they cannot lower a bound by much.
  constexpr double kHeavyShare = 0.02;
  constexpr double kVeryFar = 1e6;
  const TableView table = rows();
  Vector limits(table.predictors + 1);
  for (std::size_t j = 0; j < limits.size(); ++j) {
    engine.checkpoint();
    limits[j] = ordinary_limit(table, j);
  }
  for (const Pivot& pivot : pivots_) {
    limits[pivot.column] = kInfinity;
  }
  std::vector<FarRow> far = farthest_first(table, limits);
  std::vector<FarCluster> clusters;
  for (std::size_t tried = 0; !far.empty() && tried < kMostPivots; ++tried) {
    engine.checkpoint();
    const FarRow pivot = far.front();
    FarCluster cluster{{}, pivot.column};
    double weight = 0;
    std::size_t left = 0;
    for (const FarRow& other : far) {
      if (joins(table, limits, pivot, other.row)) {
        cluster.rows.push_back(other.row);
        weight += table.weight(other.row);
      } else {
        far[left++] = other;
      }
    }
    far.resize(left);
    // With more directions than can be listed, single rows are not worth it either.
    const bool listable = left < (kMostPivots - tried) * cluster.rows.size();
    if (weight >= kHeavyShare * covered || (pivot.size > kVeryFar && listable)) {
      clusters.push_back(std::move(cluster));
    }
  }
  return clusters;
}

Case Case::after(const std::vector<FarCluster>& clusters, std::size_t count, Engine& engine) const {
  std::vector<bool> dropped(entered_.size());
  std::vector<std::uint64_t> entered = entered_;
  Case next;
  next.pivots_ = pivots_;
  for (std::size_t k = 0; k < std::min(count + 1, clusters.size()); ++k) {
    for (const std::size_t i : clusters[k].rows) {
      dropped[i] = k < count;
      entered[i] |= std::uint64_t{1} << pivots_.size();
    }
  }
  RowList kept;
  for (std::size_t i = 0; i < dropped.size(); ++i) {
    if (!dropped[i]) {
      kept.push_back(i);
      next.entered_.push_back(entered[i]);
    }
  }
  next.rows_ = Table(rows(), kept);
  if (count < clusters.size()) {
    Pivot pivot{Vector(rows().predictors + 1), clusters[count].column};
    read_row(rows(), clusters[count].rows.front(), pivot.row.data());
    next.eliminate(pivot, engine);
    next.pivots_.push_back(std::move(pivot));
  }
  return next;
}

void Case::eliminate(const Pivot& pivot, Engine& engine) {
  // Once the cluster is covered, so small a multiple moves its row by far less than rounding.
  constexpr double kNegligible = 1e-30;
  const std::size_t n = rows().rows;
  double* multiples = rows_.column(pivot.column);
  std::for_each(multiples, multiples + n, [&](double& z) { z /= pivot.row[pivot.column]; });
  for (std::size_t j = 0; j < pivot.row.size(); ++j) {
    engine.checkpoint();
    if (j != pivot.column) {
      std::transform(rows_.column(j), rows_.column(j) + n, multiples, rows_.column(j),
                     [&](double z, double multiple) { return cancel(z, multiple * pivot.row[j]); });
    }
  }
  std::replace_if(
      multiples, multiples + n, [](double z) { return std::fabs(z) < kNegligible; }, 0);
  shrink_rows(rows_, kLargest, engine);
}

Vector Case::through_pivots(Vector coef) const {
  for (const Pivot& pivot : pivots_) {
    coef[pivot.column] = 0;
  }
  return coef;
}

std::optional<Vector> Case::in_problem(Vector coef, double blur) const {
  for (auto pivot = pivots_.rbegin(); pivot != pivots_.rend(); ++pivot) {
    double rest = std::exchange(coef[pivot->column], 0) + pivot->row.back();
    double magnitude = std::fabs(rest);
    for (std::size_t j = 0; j < coef.size(); ++j) {
      rest -= pivot->row[j] * coef[j];
      magnitude += std::fabs(pivot->row[j] * coef[j]);
    }
    if (!(kEpsilon * magnitude <= blur)) {
      return std::nullopt;
    }
    coef[pivot->column] = rest / pivot->row[pivot->column];
  }
  return coef;
}

}  // namespace trimreg
