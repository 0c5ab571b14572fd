#ifndef TRIMREG_KERNELS_LOOPS_ARRAYS_H
#define TRIMREG_KERNELS_LOOPS_ARRAYS_H

// Passes over plain arrays, chiefly those that find order statistics without sorting.

#include "kernels/loops/vec.h"

namespace trimreg::TRIMREG_LOOPS {

inline void add_centred(Values values, double centre, double factor, double* out) {
  std::size_t i = 0;
  for (; i + kWidth <= values.size; i += kWidth) {
    const Vec sum = load(out + i) + (load(values.data + i) - centre) * factor;
    std::memcpy(out + i, &sum, sizeof sum);
  }
  for (; i < values.size; ++i) {
    out[i] += (values.data[i] - centre) * factor;
  }
}

inline Mask ranked_bits(const Values& values) {
  return Mask{} + (values.absolute ? INT64_MAX : std::int64_t{-1});
}

inline std::size_t count_at_most(Values values, double limit) {
  const Mask bits = ranked_bits(values);
  Mask counts[4] = {};
  std::size_t i = 0;
  for (; i + 4 * kWidth <= values.size; i += 4 * kWidth) {
    TRIMREG_UNROLL
    for (std::size_t c = 0; c < 4; ++c) {
      counts[c] -= keep_bits(load(values.data + i + c * kWidth), bits) <= limit;
    }
  }
  auto count = static_cast<std::size_t>(lane_sum(counts[0] + counts[1] + counts[2] + counts[3]));
  for (; i < values.size; ++i) {
    count += static_cast<std::size_t>(values[i] <= limit);
  }
  return count;
}

inline Tally tally(Values values, const double* weights, double limit) {
  const Mask bits = ranked_bits(values);
  Mask counts{};
  Vec sums[2] = {};
  std::size_t i = 0;
  for (; i + 2 * kWidth <= values.size; i += 2 * kWidth) {
    TRIMREG_UNROLL
    for (std::size_t c = 0; c < 2; ++c) {
      const Mask inside = keep_bits(load(values.data + i + c * kWidth), bits) <= limit;
      counts -= inside;
      sums[c] += keep_bits(load(weights + i + c * kWidth), inside);
    }
  }
  Tally total{static_cast<std::size_t>(lane_sum(counts)), lane_sum(sums[0] + sums[1])};
  for (; i < values.size; ++i) {
    const bool inside = values[i] <= limit;
    total.count += static_cast<std::size_t>(inside);
    total.weight += static_cast<double>(inside) * weights[i];
  }
  return total;
}

inline std::size_t find_largest(Values values) {
  const Mask bits = ranked_bits(values);
  Vec tops = splat(-kInfinity);
  Mask starts{};
  std::size_t i = 0;
  for (; i + kWidth <= values.size; i += kWidth) {
    const Vec v = keep_bits(load(values.data + i), bits);
    starts = v > tops ? Mask{} + static_cast<std::int64_t>(i) : starts;
    tops = larger(v, tops);
  }
  double top = -kInfinity;
  std::size_t position = 0;
  for (std::size_t k = 0; k < kWidth; ++k) {
    position = tops[k] > top ? static_cast<std::size_t>(starts[k]) + k : position;
    top = std::max(top, tops[k]);
  }
  for (; i < values.size; ++i) {
    position = values[i] > top ? i : position;
    top = std::max(top, values[i]);
  }
  return position;
}

inline std::size_t find_between(Values values, double low, double high, std::size_t* positions) {
  constexpr std::size_t kWord = 32;  // hits are gathered as bits, so misses cost no branch
  const Mask bits = ranked_bits(values);
  std::size_t found = 0;
  std::size_t i = 0;
  for (; i + kWord <= values.size; i += kWord) {
    Mask hits{};
    TRIMREG_UNROLL
    for (std::size_t at = 0; at < kWord; at += kWidth) {
      const Vec v = keep_bits(load(values.data + i + at), bits);
      hits |= (v > low) & (v <= high) & (lane_bits() << static_cast<std::int64_t>(at));
    }
    for (auto word = static_cast<std::uint64_t>(lane_sum(hits)); word != 0; word &= word - 1) {
      positions[found++] = i + static_cast<std::size_t>(__builtin_ctzll(word));
    }
  }
  for (; i < values.size; ++i) {
    const double v = values[i];
    if (v > low && v <= high) {
      positions[found++] = i;
    }
  }
  return found;
}

}  // namespace trimreg::TRIMREG_LOOPS

#endif
