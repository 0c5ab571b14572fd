#include "trimmed/problem.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/selection.h"
#include "linalg/decompositions.h"
#include "trimmed/columns.h"
#include "trimmed/span.h"

namespace trimreg {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kRemote = 1e100;  // in scales
constexpr double kFar = 1e10;
constexpr double kFarFromZero = 1e3;  // in spreads

}  // namespace

Table scaled_table(const Dataset& data, const Scaling& scaling, RowList& remote, Engine& engine,
                   RowList* far) {
  const std::size_t n = data.rows;
  const std::size_t p = data.columns;
  Table table(n, p, data.case_weights != nullptr);
  if (data.case_weights != nullptr) {
    std::copy_n(data.case_weights, n, table.weights());
  }
  std::vector<RowList> found(chunk_count(n));
  for_each_chunk(n, 16 * (p + 1), engine, [&](const Chunk& chunk) {
    Vector roots(data.weights != nullptr ? chunk.rows : 0);
    for (std::size_t i = 0; i < roots.size(); ++i) {
      roots[i] = std::sqrt(data.weights[chunk.begin + i]) / scaling.weight_unit;
    }
    for (std::size_t j = 0; j <= p; ++j) {
      double* z = table.column(j) + chunk.begin;
      std::fill_n(z, chunk.rows, 0);
      engine.kernels().add_centred({data.column(j) + chunk.begin, chunk.rows}, scaling.centres[j],
                                   1 / scaling.scales[j], z);
      std::transform(roots.begin(), roots.end(), z, z, std::multiplies<>());
      if (engine.kernels().count_at_most({z, chunk.rows, true}, kFar) == chunk.rows) {
        continue;
      }
      for (std::size_t i = 0; i < chunk.rows; ++i) {
        if (!(std::fabs(z[i]) <= kFar)) {
          found[chunk.index].push_back(chunk.begin + i);
        }
      }
    }
  });
  RowList beyond;
  for (const RowList& rows : found) {
    beyond.insert(beyond.end(), rows.begin(), rows.end());
  }
  std::sort(beyond.begin(), beyond.end());
  beyond.erase(std::unique(beyond.begin(), beyond.end()), beyond.end());
  const auto first_remote =
      std::stable_partition(beyond.begin(), beyond.end(), [&](std::size_t row) {
        bool squares = true;
        for (std::size_t j = 0; j <= p; ++j) {
          squares = squares && std::fabs(table.column(j)[row]) <= kRemote;
        }
        return squares;
      });
  remote.assign(first_remote, beyond.end());
  if (far != nullptr) {
    far->assign(beyond.begin(), first_remote);
  }
  for (const std::size_t row : remote) {
    table.exclude_row(row);
  }
  return table;
}

void reduce_table(Table& table, const Scaling& scaling, Engine& engine) {
  for (const Vector& mix : scaling.mixes) {
    for_each_chunk(table.view().rows, 8 * mix.size(), engine, [&](const Chunk& chunk) {
      engine.kernels().subtract_fit(chunk.of(table.view()), nullptr, mix.data(), mix.size(),
                                    table.column(mix.size() - 1) + chunk.begin);
    });
  }
  table.keep_predictors(scaling.kept);
}

Problem::Problem(Dataset data, Engine& engine) : data_(data), constant_(find_constant(data)) {
  standardise(engine);
  reduce_to_full_rank(engine);
  // Centring changes which of several aliased columns comes last, if one is ahead of the constant.
  std::size_t leading = constant_.size();
  while (leading > 0 && constant_[leading - 1] == 0) {
    --leading;
  }
  if (leading > 0 &&
      (scaling_.kept.size() < leading || scaling_.kept[leading - 1] != leading - 1)) {
    constant_.clear();
    table_ = Table();
    standardise(engine);
    reduce_to_full_rank(engine);
  }
  if (scaling_.kept.size() < data_.columns) {
    look_closer(engine);
  }
}

void Problem::standardise(Engine& engine) {
  const std::size_t n = data_.rows;
  const std::size_t p = data_.columns;
  const RowList sample = sample_by_weight(data_.case_weights, n, 128, Random(0));
  const double half = total_weight({nullptr, 0, n, 0, data_.case_weights}) / 2;
  scaling_.centres.assign(p + 1, 0);
  scaling_.scales.assign(p + 1, 1);
  engine.for_each(p + 1, 40 * static_cast<double>(n), [&](std::size_t j) {
    if (!constant_.empty() && (j == p || constant_[j] == 0)) {
      scaling_.centres[j] = weighted_value({data_.column(j), n}, data_.case_weights, half, engine);
    }
    scaling_.scales[j] = robust_spread(data_.column(j), n, scaling_.centres[j], sample, engine);
  });
  if (data_.weights != nullptr) {
    scaling_.weight_unit = std::sqrt(low_median({data_.weights, n}, engine));
  }

  table_ = scaled_table(data_, scaling_, remote_, engine, &far_);
}

void Problem::reduce_to_full_rank(Engine& engine) {
  constexpr double kMostInheritedRounding = 1e-4;
  const std::size_t p = data_.columns;
  SpanOptions options;
  double inherited = 0;
  for (std::size_t j = 0; j < p; ++j) {
    const double own = 2 * kEpsilon * std::fabs(scaling_.centres[j]) / scaling_.scales[j];
    options.rounding.push_back(std::max(own, inherited));
    inherited = own < kMostInheritedRounding ? std::max(inherited, own) : inherited;
  }
  keep_columns_of(span_of_table(table(), options, engine), engine);
}

// The product of a timestamp and an indicator is nearly a multiple of that indicator, and centring
// does not part them. So where some column is far from zero, the rank is judged again, to rounding.
void Problem::look_closer(Engine& engine) {
  const std::size_t p = data_.columns;
  Scaling scaling = scaling_;
  SpanOptions options;
  double remoteness = 1;
  for (std::size_t j = 0; j < p; ++j) {
    const Magnitude column = magnitude_of(data_.column(j), data_.rows, engine);
    if (column.remoteness > kFarFromZero) {
      remoteness = std::max(remoteness, column.remoteness);
      scaling.scales[j] = column.has_gaps ? column.size : scaling.scales[j];
    }
    options.rounding.push_back(2 * kEpsilon * column.size / scaling.scales[j]);
  }
  if (remoteness == 1) {
    return;
  }
  options.tolerance /= remoteness;
  RowList remote;
  RowList far;
  Table closer = scaled_table(data_, scaling, remote, engine, &far);
  const Span span = span_above_rounding(closer.view(), options, scaling_.kept, engine);
  if (p - span.free_directions().size() > scaling_.kept.size()) {
    scaling_ = std::move(scaling);
    table_ = std::move(closer);
    remote_ = std::move(remote);
    far_ = std::move(far);
    keep_columns_of(span, engine);
  }
}

void Problem::keep_columns_of(const Span& span, Engine& engine) {
  constexpr double kNearlyDependent = 1e-3;
  const std::size_t p = data_.columns;
  scaling_.kept.clear();
  scaling_.mixes.clear();
  for (std::size_t j = 0; j < p; ++j) {
    if (!span.dependent(j)) {
      scaling_.kept.push_back(j);
    }
  }

  // The search squares the condition number, so a column that is nearly a mix of earlier ones is
  // replaced by what it adds to them. Last first, as each needs the earlier ones unchanged.
  basis_ = Matrix(p, scaling_.kept.size());
  Matrix directions;
  for (std::size_t k = scaling_.kept.size(); k-- > 0;) {
    const std::size_t j = scaling_.kept[k];
    if (std::fabs(span.factor(j, j)) >= kNearlyDependent * span.norms[j]) {
      basis_(j, k) = 1 / scaling_.scales[j];
      continue;
    }
    if (directions.cols() == 0) {
      directions = invert_factor(span.factor);
    }
    Vector mix(j + 1);
    add_scaled(mix, span.norms[j], directions.column(j));
    for (std::size_t i = 0; i <= j; ++i) {
      basis_(i, k) = -mix[i] / scaling_.scales[i];
    }
    scaling_.mixes.push_back(std::move(mix));
  }
  reduce_table(table_, scaling_, engine);
}

Table Problem::with_remote_rows(bool shrink) const {
  const double largest_exponent = shrink ? 900 : 1018;
  const std::size_t p = data_.columns;
  Table whole(table(), every_row(data_.rows));
  for (const std::size_t row : remote_) {
    const double root =
        data_.weights != nullptr ? std::sqrt(data_.weights[row]) / scaling_.weight_unit : 1;
    Vector values(p + 1);
    double excess = 0;
    for (std::size_t j = 0; j <= p; ++j) {
      values[j] = data_.column(j)[row] / 2 - scaling_.centres[j] / 2;
      excess = std::max(excess, std::logb(values[j]) - std::logb(scaling_.scales[j]) +
                                    std::logb(root) - largest_exponent);
    }
    if (excess > 0 && !shrink) {
      continue;
    }
    for (double& value : values) {
      value = std::ldexp(value, 1 - static_cast<int>(excess));
    }
    for (std::size_t k = 0; k < scaling_.kept.size(); ++k) {
      whole.column(k)[row] =
          root * std::inner_product(values.begin(), values.end() - 1, basis_.column(k), 0.0);
    }
    whole.response()[row] = root * (values[p] / scaling_.scales[p]);
  }
  return whole;
}

Vector Problem::uncentred(Vector slopes, double response_centre) const {
  if (!constant_.empty()) {
    const double at_centre =
        std::inner_product(slopes.begin(), slopes.end(), scaling_.centres.begin(), 0.0);
    add_scaled(slopes, response_centre - at_centre, constant_.data());
  }
  return slopes;
}

UserFit Problem::to_user(const Vector& coef) const {
  Vector slopes(data_.columns);
  add_scaled(slopes, scaling_.scales.back(), multiply(basis_, coef.data()).data());
  return {uncentred(slopes, scaling_.centres.back()), slopes};
}

Matrix Problem::factor_to_user(const Matrix& inverse_factor) const {
  Matrix factor(data_.columns, inverse_factor.cols());
  for (std::size_t k = 0; k < factor.cols(); ++k) {
    const Vector column = uncentred(multiply(basis_, inverse_factor.column(k)), 0);
    std::transform(column.begin(), column.end(), factor.column(k),
                   [this](double value) { return value / scaling_.weight_unit; });
  }
  return factor;
}

double Problem::rounding_level(const Vector& coef, const RowList& rows, Engine& engine) const {
  const Vector slopes = to_user(coef).slopes;
  const auto varies = [this](std::size_t j) { return constant_.empty() || constant_[j] == 0; };
  Vector sizes;
  for (const std::size_t row : rows) {
    double size = std::fabs(data_.y[row]);
    bool at_origin = size == 0;
    for (std::size_t j = 0; j < data_.columns; ++j) {
      size += std::fabs(slopes[j] * data_.column(j)[row]);
      at_origin = at_origin && (data_.column(j)[row] == 0 || !varies(j));
    }
    size = at_origin ? 0 : size;
    sizes.push_back(data_.weights != nullptr ? size * std::sqrt(data_.weights[row]) : size);
  }
  double typical = nth_value({sizes.data(), sizes.size()}, (3 * sizes.size() + 3) / 4, engine);
  // Rows at the origin round nothing, but the others on their fit do: take one a spread away.
  const bool from_origin = typical == 0;
  for (std::size_t j = 0; j < data_.columns && from_origin; ++j) {
    const double term = std::fabs(slopes[j]) * scaling_.scales[j] * scaling_.weight_unit;
    typical = varies(j) && term > 0 && (typical == 0 || term < typical) ? term : typical;
  }
  return kEpsilon * (typical / residual_unit());
}

void evaluate_fit(const Dataset& data, const Vector& centres, const Vector& slopes, double* fitted,
                  double* residuals, Engine& engine) {
  for_each_chunk(data.rows, 16 * (data.columns + 1), engine, [&](const Chunk& chunk) {
    double* sum = fitted + chunk.begin;
    std::fill_n(sum, chunk.rows, 0);
    for (std::size_t j = 0; j < data.columns; ++j) {
      if (slopes[j] != 0) {
        engine.kernels().add_centred({data.column(j) + chunk.begin, chunk.rows}, centres[j],
                                     slopes[j], sum);
      }
    }
    for (std::size_t i = chunk.begin; i < chunk.end(); ++i) {
      const double centred = (data.y[i] - centres.back()) - fitted[i];
      fitted[i] += centres.back();
      // Centring would round away a response that is much smaller than the centre.
      const bool small = 2 * std::fabs(data.y[i]) < std::fabs(centres.back());
      residuals[i] = small ? data.y[i] - fitted[i] : centred;
    }
  });
}

}  // namespace trimreg
