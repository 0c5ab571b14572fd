#include "resistant/scatter.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "linalg/decompositions.h"
#include "trimmed/span.h"
#include "trimmed/subset_fit.h"

namespace trimreg {
namespace {

// The mean and covariance of some rows of the standardised data.
struct Estimate {
  std::size_t rows = 0;
  Vector mean;
  Matrix factor;  // upper-triangular R, with R'R the cross-products of the rows (1, z)
  std::vector<Vector> free_directions;  // where there are any, there is no factor
  Buffer squares;                       // every row's squared distance, over rows - 1
  double log_determinant = -kInfinity;  // of the covariance

  [[nodiscard]] bool singular() const { return !free_directions.empty(); }
};

// Sets the distances and the determinant, from the inverse factor of the rows' cross-products.
void measure(Estimate& fit, TableView table, Matrix whitening, Engine& engine) {
  fit.log_determinant = 0;
  for (std::size_t j = 1; j < table.predictors; ++j) {
    fit.log_determinant -=
        2 * std::log(std::fabs(whitening(j, j))) + std::log(static_cast<double>(fit.rows - 1));
  }
  whitening(0, 0) = 0;  // the constant's own share of the leverage
  fit.squares = Buffer(padded(table.rows));
  for_each_chunk(
      table.rows, 4 * packed_size(table.predictors + 1), engine, [&](const Chunk& chunk) {
        engine.kernels().leverages(chunk.of(table), whitening, fit.squares.data() + chunk.begin);
      });
  std::fill(fit.squares.data() + table.rows, fit.squares.data() + padded(table.rows), kInfinity);
}

// A row that is very far out in several columns makes them look alike, and costs the distances all
// their digits. Mixing columns changes no distance, so this clears such rows from all but one.
Table with_far_rows_apart(TableView source, const RowMask& subset, Engine& engine) {
  constexpr double kFar = 1e6;
  constexpr double kCancelled = 16 * std::numeric_limits<double>::epsilon();
  Table table(source, every_row(source.rows));
  std::vector<std::size_t> open(source.predictors - 1);
  std::iota(open.begin(), open.end(), 1);
  while (open.size() > 1) {
    engine.checkpoint();
    double largest = kFar;
    std::size_t row = 0;
    std::size_t column = 0;
    for (const std::size_t j : open) {
      for (std::size_t i = 0; i < source.rows; ++i) {
        if (subset[i] != 0 && std::fabs(table.column(j)[i]) > largest) {
          std::tie(largest, row, column) = std::tuple(std::fabs(table.column(j)[i]), i, j);
        }
      }
    }
    if (column == 0) {
      break;
    }
    open.erase(std::find(open.begin(), open.end(), column));
    const double* pivot = table.column(column);
    for (const std::size_t j : open) {
      double* z = table.column(j);
      const double ratio = z[row] / pivot[row];
      std::transform(z, z + source.rows, pivot, z, [ratio](double value, double part) {
        const double rest = value - ratio * part;
        return std::fabs(rest) > kCancelled * std::fabs(value) ? rest : 0;
      });
    }
  }
  return table;
}

// The data as a table of a constant and the standardised columns. With that constant, a row's
// leverage is its Mahalanobis distance, so the regression kernels serve.
class Cloud {
 public:
  Cloud(Points points, Engine& engine)
      : points_(points),
        scales_(column_scales(points, engine)),
        table_(points.rows, points.columns + 1),
        from_median_(squared_distances(points, scales_.medians, scales_.spreads, engine)),
        engine_(engine) {
    for_each_chunk(points.rows, 16 * points.columns, engine, [&](const Chunk& chunk) {
      std::fill_n(table_.column(0) + chunk.begin, chunk.rows, 1);
      std::fill_n(table_.response() + chunk.begin, chunk.rows, 0);
      for (std::size_t j = 0; j < points.columns; ++j) {
        double* z = table_.column(j + 1) + chunk.begin;
        std::fill_n(z, chunk.rows, 0);
        engine.kernels().add_centred({points.column(j) + chunk.begin, chunk.rows},
                                     scales_.medians[j], 1 / scales_.spreads[j], z);
      }
    });
    constexpr double kRemoteSquare = 1e200;
    for (std::size_t row = 0; row < points.rows; ++row) {
      if (from_median_[row] > kRemoteSquare) {
        draw_in(row);
      }
    }
  }

  Estimate dgk(int steps) { return concentrate(estimate(table_.response(), 0), steps); }

  Estimate median_ball(int steps) {
    return concentrate(estimate(from_median_.data(), low_median(all(from_median_), engine_)),
                       steps);
  }

  bool in_median_ball(const Vector& point) {
    const auto [low, high] = middle_values(all(from_median_), engine_);
    return std::sqrt(std::inner_product(point.begin(), point.end(), point.begin(), 0.0)) <=
           scales_.with_ties((std::sqrt(low) + std::sqrt(high)) / 2);
  }

  double median_square(const Estimate& fit) { return median(all(fit.squares), engine_); }

  // From the rows whose entry in `sizes` is at most `limit`.
  Estimate estimate(const double* sizes, double limit) {
    constexpr double kLeastPivot = 1e-5;
    engine_.checkpoint();
    const TableView table = table_.view();
    limit = scales_.with_ties(limit);
    const Vector sums = cross_products(table, sizes, limit, engine_);
    Estimate fit;
    fit.rows = static_cast<std::size_t>(sums[0]);
    for (std::size_t j = 1; j < table.predictors; ++j) {
      fit.mean.push_back(sums[packed_index(j, 0)] / sums[0]);
    }
    if (std::optional<Matrix> factor = cholesky_factor(sums, table.predictors, kLeastPivot)) {
      fit.factor = std::move(*factor);
      measure(fit, table, invert_factor(fit.factor), engine_);
      return fit;
    }
    RowMask subset = rows_within(sizes, table.rows, limit);
    fit.free_directions = free_directions(table, span_of(subset), engine_);
    if (!fit.singular()) {
      const auto whitening = [&](TableView rows) {
        return fit_subset(rows, subset, Vector(table.predictors), engine_).inverse_factor;
      };
      fit.factor = invert_factor(whitening(table));
      const Table apart = with_far_rows_apart(table, subset, engine_);
      measure(fit, apart.view(), whitening(apart.view()), engine_);
    }
    return fit;
  }

  // The covariance is `unit` times the centred cross-products.
  void write(const Estimate& fit, double unit, Scatter& out) const {
    const std::size_t p = points_.columns;
    out.covariance = Matrix(p, p);
    for (std::size_t j = 0; j < p; ++j) {
      out.centre.push_back(scales_.medians[j] + scales_.spreads[j] * fit.mean[j]);
      const double* column = fit.factor.column(j + 1) + 1;
      for (std::size_t k = 0; k <= j; ++k) {
        const double sum =
            std::inner_product(column, column + p, fit.factor.column(k + 1) + 1, 0.0);
        out.covariance(j, k) = unit * sum * scales_.spreads[j] * scales_.spreads[k];
        out.covariance(k, j) = out.covariance(j, k);
      }
    }
    out.distances.resize(points_.rows);
    std::transform(fit.squares.data(), fit.squares.data() + points_.rows, out.distances.begin(),
                   [unit](double square) { return std::sqrt(square / unit); });
    for (const auto& [row, exponent] : drawn_in_) {
      out.distances[row] = std::ldexp(out.distances[row], exponent);
    }
  }

 private:
  [[nodiscard]] Values all(const Buffer& sizes) const { return {sizes.data(), points_.rows, true}; }

  Estimate concentrate(Estimate fit, int steps) {
    for (int step = 0; step < steps && !fit.singular(); ++step) {
      fit = estimate(fit.squares.data(), low_median(all(fit.squares), engine_));
    }
    return fit;
  }

  [[nodiscard]] SpanOptions span_of(const RowMask& subset) const {
    SpanOptions options;
    options.eligible = [&subset](std::size_t row) { return subset[row] != 0; };
    options.rounding = {0};
    for (std::size_t j = 0; j < points_.columns; ++j) {
      const double own = 2 * std::numeric_limits<double>::epsilon() *
                         std::fabs(scales_.medians[j]) / scales_.spreads[j];
      options.rounding.push_back(own);
    }
    return options;
  }

  // Moves a row whose squares could overflow towards the median, by a power of 2.
  void draw_in(std::size_t row) {
    constexpr int kExponentLeft = 300;
    Vector halves(points_.columns);
    int exponent = 0;
    for (std::size_t j = 0; j < points_.columns; ++j) {
      halves[j] = points_.column(j)[row] / 2 - scales_.medians[j] / 2;
      if (halves[j] != 0) {
        exponent = std::max(exponent,
                            std::ilogb(halves[j]) - std::ilogb(scales_.spreads[j]) - kExponentLeft);
      }
    }
    for (std::size_t j = 0; j < points_.columns; ++j) {
      table_.column(j + 1)[row] = std::ldexp(halves[j], 1 - exponent) / scales_.spreads[j];
    }
    drawn_in_.emplace_back(row, exponent);
  }

  Points points_;
  ColumnScales scales_;
  Table table_;
  Buffer from_median_;  // squared Euclidean distances
  std::vector<std::pair<std::size_t, int>> drawn_in_;
  Engine& engine_;
};

// The attractor that the method starts from, and whether it is DGK's.
std::pair<Estimate, bool> choose_attractor(Cloud& cloud, ScatterMethod method) {
  constexpr int kSteps = 5;
  constexpr int kStepsAlone = 10;
  constexpr double kRounding = 1e-10;
  if (method == ScatterMethod::kDgk) {
    return {cloud.dgk(kStepsAlone), true};
  }
  Estimate ball = cloud.median_ball(kSteps);
  if (method == ScatterMethod::kMb) {
    return {std::move(ball), false};
  }
  Estimate dgk = cloud.dgk(kSteps);
  const bool eligible = method == ScatterMethod::kMba || cloud.in_median_ball(dgk.mean);
  if (eligible && dgk.log_determinant <= ball.log_determinant + kRounding) {
    return {std::move(dgk), true};
  }
  return {std::move(ball), false};
}

std::vector<std::size_t> columns_involved(const std::vector<Vector>& directions) {
  constexpr double kNegligible = 1e-6;
  std::vector<std::size_t> columns;
  for (std::size_t j = 1; j < directions.front().size(); ++j) {
    const auto involves = [j](const Vector& direction) {
      const auto [low, high] = std::minmax_element(direction.begin() + 1, direction.end());
      return std::fabs(direction[j]) > kNegligible * std::max(-*low, *high);
    };
    if (std::any_of(directions.begin(), directions.end(), involves)) {
      columns.push_back(j - 1);
    }
  }
  return columns;
}

}  // namespace

Scatter robust_scatter(Points points, const ScatterOptions& options, Engine& engine) {
  constexpr double kKeptShare = 0.975;
  constexpr double kHighestShare = 0.995;
  const bool rmvn = options.method == ScatterMethod::kRmvn;
  const int refits = rmvn || options.method == ScatterMethod::kRfch ? 2 : 0;
  engine.report({"Concentrating", 0.1});
  Cloud cloud(points, engine);
  auto [fit, from_dgk] = choose_attractor(cloud, options.method);
  Scatter result;
  result.from_dgk = from_dgk;
  double share = 0.5;  // the share of the good rows that lie within the median distance
  for (int refit = 0; !fit.singular(); ++refit) {
    const double unit = cloud.median_square(fit) / options.chi_squared_quantile(share);
    if (refit == refits) {
      cloud.write(fit, unit, result);
      break;
    }
    engine.report({"Reweighting", 0.8});
    fit = cloud.estimate(fit.squares.data(), unit * options.chi_squared_quantile(kKeptShare));
    if (rmvn) {
      const double kept = static_cast<double>(fit.rows) / static_cast<double>(points.rows);
      share = std::min(kKeptShare / 2 / kept, kHighestShare);
    }
  }
  result.rows = fit.rows;
  if (fit.singular()) {
    result.dependent_columns = columns_involved(fit.free_directions);
  }
  return result;
}

}  // namespace trimreg
