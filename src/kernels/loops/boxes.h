#ifndef TRIMREG_KERNELS_LOOPS_BOXES_H
#define TRIMREG_KERNELS_LOOPS_BOXES_H

// Residuals over a box of coefficients, with rows across the lanes. docs/proofs.md has the
// formulas.

#include "kernels/loops/lanes.h"
#include "kernels/loops/rows.h"

namespace trimreg::TRIMREG_LOOPS {

inline void box_intervals(Axes axes, std::size_t rows, const double* point, const double* halves,
                          double slop, double* centre, double* reach) {
  for (std::size_t i = 0; i < padded(rows) / kWidth; i += kGroup) {
    Vec sums[kGroup] = {};
    Vec widths[kGroup] = {};
    for (std::size_t j = 0; j < axes.count; ++j) {
      const Vec* z = as_vectors(axes.columns[j]) + i;
      TRIMREG_UNROLL
      for (std::size_t g = 0; g < kGroup; ++g) {
        sums[g] += z[g] * point[j];
        widths[g] += magnitude(z[g]) * halves[j];
      }
    }
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kGroup; ++g) {
      as_vectors(centre)[i + g] = sums[g];
      as_vectors(reach)[i + g] = widths[g] + slop;
    }
  }
  std::fill(centre + rows, centre + padded(rows), kInfinity);
}

inline Vec interval_end(const Intervals& rows, std::size_t i, double end) {
  return magnitude(as_vectors(rows.centre)[i]) + end * as_vectors(rows.reach)[i];
}

inline Vec interval_weight(const Intervals& rows, std::size_t i) {
  return rows.weights != nullptr ? as_vectors(rows.weights)[i] : splat(1);
}

inline double box_weight_within(Intervals rows, double end, double limit) {
  Vec sums[kGroup] = {};
  for (std::size_t i = 0; i < padded(rows.rows) / kWidth; i += kGroup) {
    TRIMREG_UNROLL
    for (std::size_t g = 0; g < kGroup; ++g) {
      sums[g] += interval_end(rows, i + g, end) <= limit ? interval_weight(rows, i + g) : Vec{};
    }
  }
  return lane_sum(sums[0] + sums[1] + sums[2] + sums[3]);
}

inline EndSums box_tally_within(Intervals rows, double end, double limit) {
  Vec weight{};
  Vec sizes{};
  Vec squares{};
  for (std::size_t i = 0; i < padded(rows.rows) / kWidth; ++i) {
    const Vec at = interval_end(rows, i, end);
    const Vec size = at <= limit ? larger(at, Vec{}) : Vec{};
    const Vec counted = at <= limit ? interval_weight(rows, i) : Vec{};
    weight += counted;
    sizes += counted * size;
    squares += counted * size * size;
  }
  return {lane_sum(weight), lane_sum(sizes), lane_sum(squares)};
}

// value + slope * e + curve * e^2, where e is the growth of the absolute residual.
struct Parabola {
  Vec value;
  Vec slope;
  Vec curve;
};

inline Parabola only_where(Mask rows, const Parabola& q) {
  return {rows ? q.value : Vec{}, rows ? q.slope : Vec{}, rows ? q.curve : Vec{}};
}

// Each minorant touches the loss once on its rising part and once on its flat part, about a typical
// change away on either side. Where one of those points would leave the interval, the parabola
// passes through the interval's end instead.

inline Parabola below_squares(Vec size, Vec reach, double level, double spread) {
  const double top = level * level;
  const Vec near = size - reach;
  const Vec far = size + reach;
  const Vec shift = spread * spread * reach;
  const Vec variance = shift * reach;
  const Vec inward = smaller(shift, size);
  const Mask mostly_in = far * (size - inward) < top;
  const Mask mostly_out = near * (size + shift) > top;

  const Vec gap = (size - level) * (size - level) + variance;
  const Vec across = 4 * level * size;
  const Vec root = geometric_middle(gap, gap + across);
  // The parabola is its tangent at e = -arm / unit, plus bend * (unit * e + arm)^2. In that form
  // nothing cancels, however large the row.
  const Mask limited = mostly_in | mostly_out;
  const Vec touch = mostly_in ? size - inward : Vec{};
  const Vec arm = mostly_in ? inward : (mostly_out ? -shift : size * size - top - variance - root);
  const Vec unit = limited ? splat(1) : 2 * size;
  const Vec span = limited ? reach + magnitude(arm) : gap + root;
  const Vec rise = mostly_in ? smaller(top - touch * (2 * far - touch), span * span)
                             : (mostly_out ? near * near - top : splat(-top));
  const Vec bend = rise / (span * (limited ? span : span + across));
  const Vec pull = bend * arm;
  const Parabola q{(mostly_in ? touch * (touch + 2 * arm) - top : Vec{}) + pull * arm,
                   2 * (touch + pull * unit), bend * unit * unit};
  return only_where(near < level, q);
}

inline Parabola below_sizes(Vec size, Vec reach, double level, double spread) {
  const Vec offset = size - level;
  const Vec shift = spread * spread * reach;
  const Vec variance = shift * reach;
  const Mask mostly_in = 2 * offset + reach - shift < 0;
  const Mask limited = mostly_in | (2 * offset - reach + shift > 0);
  const Vec root = geometric_middle(offset * offset + variance, splat(1));
  const Vec lever = limited ? shift : root - offset;
  const Vec excess = limited ? larger(reach - magnitude(offset), Vec{}) : splat(1);
  const Vec bend = excess / (limited ? (reach + shift) * (reach + shift) : 4 * root);
  const Vec pull = bend * lever;
  const Vec value = (mostly_in ? offset : Vec{}) - pull * lever;
  const Mask useful = value - bend * variance > -level;  // else a loss of 0 is the better bound
  const Parabola q{useful ? value : splat(-level),
                   useful ? (mostly_in ? 1 - 2 * pull : 2 * pull) : Vec{}, useful ? -bend : Vec{}};
  return only_where(offset < reach, q);
}

template <Terms Kind>
inline Parabola parabola_of(Vec size, Vec reach, const Threshold& band, double spread) {
  if constexpr (Kind == Terms::kBelowSquares) {
    return below_squares(size, reach, band.high, spread);
  } else if constexpr (Kind == Terms::kBelowSizes) {
    return below_sizes(size, reach, band.high, spread);
  } else if constexpr (Kind == Terms::kInsideSquares) {
    return only_where(size + reach <= band.low, {size * size, 2 * size, splat(1)});
  } else if constexpr (Kind == Terms::kInsideSizes) {
    return only_where((size + reach <= band.low) & (size > reach), {size, splat(1), Vec{}});
  } else {
    return only_where((size - reach <= band.high) & (size + reach > band.low),
                      {Vec{}, Vec{}, splat(1)});
  }
}

struct AxesSource {
  const double* const* columns;
  std::size_t begin;
  double* sums;

  [[nodiscard]] Vec at(std::size_t i, std::size_t column) const {
    return as_vectors(columns[column])[begin + i];
  }
  void deliver(std::size_t slot, Vec sum) const { sums[slot] += lane_sum(sum); }
  void prefetch(std::size_t /*i*/, std::size_t /*column*/) const {}
  void checkpoint() const {}
};

template <Terms Kind>
inline void add_terms_of(Axes axes, Intervals rows, Threshold band, double spread, double* sums) {
  constexpr std::size_t kTile = 512 / kWidth;
  const std::size_t total = padded(rows.rows) / kWidth;
  Vec curves[kTile];
  Vec slopes[kTile];
  Vec value{};
  for (std::size_t begin = 0; begin < total; begin += kTile) {
    const std::size_t count = std::min(kTile, total - begin);
    for (std::size_t i = 0; i < count; ++i) {
      const Vec r = as_vectors(rows.centre)[begin + i];
      const Vec weight = interval_weight(rows, begin + i);
      const Parabola q =
          parabola_of<Kind>(magnitude(r), as_vectors(rows.reach)[begin + i], band, spread);
      const Vec blur =
          rows.blur != nullptr ? as_vectors(rows.blur)[begin + i] * rows.blur_unit : Vec{};
      value += weight * (q.value + smaller(q.curve, Vec{}) * blur * blur);
      slopes[i] = (r < 0 ? -weight : weight) * q.slope;
      curves[i] = weight * q.curve;
    }
    sum_cross_products(AxesSource{axes.columns, begin, sums}, axes.count, curves, slopes, count);
  }
  sums[packed_size(axes.count + 1) - 1] += lane_sum(value);
}

inline void box_add_terms(Axes axes, Intervals rows, Terms terms, Threshold band, double spread,
                          double* sums) {
  switch (terms) {
    case Terms::kBelowSquares:
      return add_terms_of<Terms::kBelowSquares>(axes, rows, band, spread, sums);
    case Terms::kBelowSizes:
      return add_terms_of<Terms::kBelowSizes>(axes, rows, band, spread, sums);
    case Terms::kInsideSquares:
      return add_terms_of<Terms::kInsideSquares>(axes, rows, band, spread, sums);
    case Terms::kInsideSizes:
      return add_terms_of<Terms::kInsideSizes>(axes, rows, band, spread, sums);
    case Terms::kSpreadOfOpen:
      return add_terms_of<Terms::kSpreadOfOpen>(axes, rows, band, spread, sums);
  }
}

inline constexpr BoxKernels kBoxKernels{box_intervals, box_weight_within, box_tally_within,
                                        box_add_terms};

}  // namespace trimreg::TRIMREG_LOOPS

#endif
