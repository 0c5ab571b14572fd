#include "trimmed/running_sums.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace trimreg {
namespace {

struct Changes {
  RowList came;
  RowList went;
};

Changes changes_between(const RowMask& before, const RowMask& after) {
  constexpr std::size_t kWord = 8;
  Changes changes;
  for (std::size_t begin = 0; begin < after.size(); begin += kWord) {
    if (begin + kWord <= after.size() && std::memcmp(&before[begin], &after[begin], kWord) == 0) {
      continue;
    }
    for (std::size_t i = begin; i < std::min(begin + kWord, after.size()); ++i) {
      if (before[i] != after[i]) {
        (after[i] != 0 ? changes.came : changes.went).push_back(i);
      }
    }
  }
  return changes;
}

Vector sums_of_rows(TableView table, const RowList& rows, const Vector& coef, Engine& engine) {
  const Table copy(table, rows);
  return cross_products(copy.view(), residuals_of(copy.view(), coef, engine).data(), kAnyFinite,
                        engine);
}

}  // namespace

RowMask rows_within(const double* residuals, std::size_t rows, double limit) {
  limit = std::min(limit, kAnyFinite);
  RowMask mask(rows);
  std::transform(residuals, residuals + rows, mask.begin(),
                 [limit](double r) { return static_cast<std::uint8_t>(std::fabs(r) <= limit); });
  return mask;
}

Vector subset_sums(TableView table, const RowMask& subset, const Vector& coef, Engine& engine) {
  return sum_over_chunks(table, engine, [&](const Chunk& chunk, double* partial) {
    Buffer residuals = residuals_of(chunk.of(table), coef, engine);
    const std::uint8_t* kept = subset.data() + chunk.begin;
    constexpr double kPenalty[2] = {kInfinity, 0};  // a branch would be mispredicted
    for (std::size_t i = 0; i < chunk.rows; ++i) {
      residuals[i] += kPenalty[kept[i]];
    }
    engine.kernels().add_cross_products(chunk.of(table), residuals.data(), kAnyFinite, partial);
  });
}

Vector shifted(Vector sums, const Vector& step) {
  const std::size_t p = step.size();
  double* gradient = sums.data() + packed_index(p, 0);
  double change = std::inner_product(step.begin(), step.end(), gradient, 0.0);
  for (std::size_t j = 0; j < p; ++j) {
    const double* row = sums.data() + packed_index(j, 0);
    double sum = row[j] * step[j];
    for (std::size_t k = 0; k < j; ++k) {
      sum += row[k] * step[k];
      gradient[k] -= row[k] * step[j];
    }
    gradient[j] -= sum;
  }
  change += std::inner_product(step.begin(), step.end(), gradient, 0.0);
  sums.back() -= change;
  return sums;
}

RunningSums::RunningSums(TableView table)
    : table_(table), pays_(table.predictors >= 12 && table.rows >= 768) {}

Vector RunningSums::of_subset(const RowMask& subset, const Vector& coef, Engine& engine) {
  if (!pays_) {
    return subset_sums(table_, subset, coef, engine);
  }
  if (!update(subset, coef, engine)) {
    restart(subset_sums(table_, subset, coef, engine));
  }
  return sums_;
}

Vector RunningSums::within(const double* residuals, double limit, const Vector& coef,
                           Engine& engine) {
  if (!pays_) {
    return cross_products(table_, residuals, limit, engine);
  }
  if (!update(rows_within(residuals, table_.rows, limit), coef, engine)) {
    restart(cross_products(table_, residuals, limit, engine));
  }
  return sums_;
}

// Takes note of the subset and the fit, and returns whether the sums could follow them.
bool RunningSums::update(const RowMask& subset, const Vector& coef, Engine& engine) {
  constexpr std::size_t kMostChanged = 12;  // one row in so many
  constexpr double kMostLoss = 8;
  const Changes changes = sums_.empty() ? Changes() : changes_between(subset_, subset);
  Vector step = coef;
  subset_ = subset;
  coef_.swap(step);
  if (sums_.empty() || kMostChanged * (changes.came.size() + changes.went.size()) > table_.rows) {
    return false;
  }
  std::transform(coef.begin(), coef.end(), step.begin(), step.begin(), std::minus<>());
  sums_ = shifted(std::move(sums_), step);
  add_scaled(sums_, 1, sums_of_rows(table_, changes.came, coef, engine).data());
  note_peaks();
  add_scaled(sums_, -1, sums_of_rows(table_, changes.went, coef, engine).data());
  for (std::size_t j = 0; j < peaks_.size(); ++j) {
    if (!(kMostLoss * sums_[packed_index(j, j)] >= peaks_[j] && peaks_[j] < kInfinity)) {
      return false;
    }
  }
  return true;
}

void RunningSums::restart(Vector sums) {
  sums_ = std::move(sums);
  peaks_.assign(table_.predictors + 1, 0);
  note_peaks();
}

void RunningSums::note_peaks() {
  for (std::size_t j = 0; j < peaks_.size(); ++j) {
    peaks_[j] = std::max(peaks_[j], sums_[packed_index(j, j)]);
  }
}

}  // namespace trimreg
