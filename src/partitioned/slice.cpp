#include "partitioned/slice.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/selection.h"
#include "trimmed/distinct_rows.h"

namespace trimreg {
namespace {

// The window for each leverage.
class RowWindows {
 public:
  explicit RowWindows(const SliceRequest& request)
      : window_(request.window),
        ordinary_(3 * std::max<double>(1, static_cast<double>(request.coef.size())) /
                  request.weight) {
    if (request.rule) {
      limits_.emplace(*request.rule, request.weight, request.coef.size());
    }
    usual_ = widened(ordinary_);
  }

  [[nodiscard]] std::pair<double, double> edges(double leverage) const {
    return leverage <= ordinary_ ? usual_ : widened(leverage);
  }

  [[nodiscard]] double excess(double leverage) const { return std::max(1.0, leverage / ordinary_); }

 private:
  [[nodiscard]] std::pair<double, double> widened(double leverage) const {
    constexpr double kMostReach = 4;  // in limits, so that a remote cluster is not sent whole
    constexpr double kFewRows = 20;   // a level this small has a window of one limit each way
    const double most = kMostReach * window_.limit;
    const double own = std::min(most, kFewRows * leverage * window_.limit);
    const auto margin = [&](double width) {
      return own + std::max(width, std::min(most, width * std::sqrt(excess(leverage))));
    };
    const auto limit = [&](std::size_t is_in) {
      return limits_ ? std::sqrt(std::max(0.0, limits_->squared(leverage, is_in))) : window_.limit;
    };
    return {limit(1) - margin(window_.below),
            std::min(limit(0) + margin(window_.above), kAnyFinite)};
  }

  SizeWindow window_;
  double ordinary_;
  std::optional<KeepLimits> limits_;
  std::pair<double, double> usual_;
};

// Weights for the rows that are drawn by these chances, and 0 for the others. The rows under the
// limit keep their total weight, as do those at it and those over it.
Vector draw_rows(TableView band, const Vector& chances, double limit, Random random) {
  const double* residuals = band.column(band.predictors);
  const auto side_of = [&](std::size_t i) {
    const double size = std::fabs(residuals[i]);
    return static_cast<std::size_t>(size >= limit) + static_cast<std::size_t>(size > limit);
  };
  std::array<double, 3> totals{};
  std::array<double, 3> drawn{};
  Vector weights(band.rows);
  for (std::size_t i = 0; i < band.rows; ++i) {
    const std::size_t side = side_of(i);
    // A side's first row is always drawn.
    if (random.uniform() < chances[i] || totals[side] == 0) {
      weights[i] = band.weight(i) / chances[i];
    }
    if (chances[i] < 1) {
      totals[side] += band.weight(i);
      drawn[side] += weights[i];
    }
  }
  for (std::size_t i = 0; i < band.rows; ++i) {
    if (weights[i] > 0 && chances[i] < 1) {
      weights[i] *= totals[side_of(i)] / drawn[side_of(i)];
    }
  }
  return weights;
}

// Repeats are merged first: they are what makes a narrow band large, and merging loses nothing.
void thin(Slice& slice, const SliceRequest& request, Random random, Engine& engine) {
  const Distinct distinct = distinct_rows(slice.band.view(), engine);
  if (distinct.rows.size() < slice.band.view().rows) {
    slice.band = copy_distinct(slice.band.view(), distinct, engine);
  }
  TableView band = slice.band.view();
  const double rate = static_cast<double>(band.rows) > request.most_rows
                          ? std::min(request.rate, request.most_rows / total_weight(band))
                          : request.rate;
  const RowWindows windows(request);
  const Buffer leverages = leverages_of(band, request.inverse_factor, engine);
  Vector chances(band.rows);
  for (std::size_t i = 0; i < band.rows; ++i) {
    chances[i] = std::min(1.0, rate * band.weight(i) * windows.excess(leverages[i]));
    slice.thinned |= chances[i] < 1;
  }
  const Vector weights = draw_rows(band, chances, request.window.limit, random);
  Buffer unsent(padded(band.rows));
  std::fill_n(unsent.data(), padded(band.rows), 0);
  RowList sent;
  for (std::size_t i = 0; i < band.rows; ++i) {
    unsent[i] = band.weight(i) - weights[i];
    if (weights[i] > 0) {
      sent.push_back(i);
    }
  }
  band.weights = unsent.data();
  const double* residuals = band.column(band.predictors);
  add_scaled(slice.inner, 1, cross_products(band, residuals, request.window.limit, engine).data());
  slice.band = Table(band, sent);
  std::transform(sent.begin(), sent.end(), slice.band.weights(),
                 [&weights](std::size_t i) { return weights[i]; });
}

}  // namespace

Buffer leverages_of(TableView table, const Matrix& inverse_factor, Engine& engine) {
  Buffer leverages(padded(table.rows));
  for_each_chunk(table.rows, packed_size(table.predictors), engine, [&](const Chunk& chunk) {
    engine.kernels().leverages(chunk.of(table), inverse_factor, leverages.data() + chunk.begin);
  });
  return leverages;
}

Slice cut_slice(TableView table, const SliceRequest& request, std::size_t index, Engine& engine) {
  const RowWindows windows(request);
  std::vector<RowList> found(chunk_count(table.rows));
  Vector under(found.size());
  Slice slice;
  slice.inner = sum_over_chunks(table, engine, [&](const Chunk& chunk, double* sums) {
    constexpr double kPenalty[2] = {kInfinity, 0};  // a branch would be mispredicted
    const TableView rows = chunk.of(table);
    Buffer residuals = residuals_of(rows, request.coef, engine);
    const Buffer leverages = leverages_of(rows, request.inverse_factor, engine);
    RowList members(rows.rows);
    std::size_t count = 0;
    for (std::size_t i = 0; i < rows.rows; ++i) {
      const auto [low, high] = windows.edges(leverages[i]);
      const double size = std::fabs(residuals[i]);
      members[count] = chunk.begin + i;
      count += static_cast<std::size_t>(size >= low) & static_cast<std::size_t>(size <= high);
      residuals[i] += kPenalty[static_cast<std::size_t>(size < low)];
    }
    found[chunk.index].assign(members.data(), members.data() + count);
    under[chunk.index] =
        tally({residuals.data(), rows.rows, true}, rows.weights, kAnyFinite, engine).weight;
    engine.kernels().add_cross_products(rows, residuals.data(), kAnyFinite, sums);
  });
  slice.inner_weight = std::accumulate(under.begin(), under.end(), 0.0);

  RowList members;
  for (const RowList& rows : found) {
    members.insert(members.end(), rows.begin(), rows.end());
  }
  slice.band = Table(table, members);
  const Buffer residuals = residuals_of(slice.band.view(), request.coef, engine);
  std::copy_n(residuals.data(), members.size(), slice.band.response());
  if (!members.empty() &&
      (request.rate < kInfinity || static_cast<double>(members.size()) > request.most_rows)) {
    thin(slice, request, Random(request.seed).stream(index), engine);
  }
  return slice;
}

Slice merge_slices(const std::vector<Slice>& slices) {
  const std::size_t p = slices.front().band.view().predictors;
  std::size_t rows = 0;
  for (const Slice& slice : slices) {
    rows += slice.band.view().rows;
  }
  Slice whole{Table(rows, p, true), Vector(packed_size(p + 1))};
  std::size_t at = 0;
  for (const Slice& slice : slices) {
    const TableView band = slice.band.view();
    for (std::size_t j = 0; j <= p; ++j) {
      std::copy_n(band.column(j), band.rows, whole.band.column(j) + at);
    }
    for (std::size_t i = 0; i < band.rows; ++i) {
      whole.band.weights()[at++] = band.weight(i);
    }
    add_scaled(whole.inner, 1, slice.inner.data());
    whole.inner_weight += slice.inner_weight;
    whole.thinned |= slice.thinned;
  }
  return whole;
}

}  // namespace trimreg
