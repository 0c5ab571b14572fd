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

inline std::size_t find_between(Values values, double low, double high, std::size_t* positions) {
  constexpr std::size_t kWord = 32;  // hits are gathered as bits, so misses cost no branch
  const Mask bits = ranked_bits(values);
  Mask lane_bits{};
  for (std::size_t k = 0; k < kWidth; ++k) {
    lane_bits[k] = std::int64_t{1} << k;
  }
  std::size_t found = 0;
  std::size_t i = 0;
  for (; i + kWord <= values.size; i += kWord) {
    Mask hits{};
    TRIMREG_UNROLL
    for (std::size_t at = 0; at < kWord; at += kWidth) {
      const Vec v = keep_bits(load(values.data + i + at), bits);
      hits |= (v > low) & (v <= high) & (lane_bits << static_cast<std::int64_t>(at));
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
