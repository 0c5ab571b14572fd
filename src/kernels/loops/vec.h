#ifndef TRIMREG_KERNELS_LOOPS_VEC_H
#define TRIMREG_KERNELS_LOOPS_VEC_H

// The loops in this folder are written once, over GCC and clang's vector extensions. Each file that
// includes them sets TRIMREG_WIDTH, and gets its own namespace so that the copies never mix.

#include "kernels/prelude.h"

#define TRIMREG_JOIN(a, b) a##b
#define TRIMREG_NAMESPACE_FOR(n) TRIMREG_JOIN(width, n)
#define TRIMREG_LOOPS TRIMREG_NAMESPACE_FOR(TRIMREG_WIDTH)
// R compiles at -O2, where short fixed loops are not unrolled and their sums stay in memory.
#define TRIMREG_UNROLL _Pragma("GCC unroll 8")

namespace trimreg::TRIMREG_LOOPS {

constexpr std::size_t kWidth = TRIMREG_WIDTH;

using Vec = double __attribute__((vector_size(kWidth * sizeof(double))));
using Mask = decltype(Vec{} < Vec{});  // -1 in the lanes where a comparison holds

inline Vec* as_vectors(double* aligned) { return reinterpret_cast<Vec*>(aligned); }
inline const Vec* as_vectors(const double* aligned) {
  return reinterpret_cast<const Vec*>(aligned);
}

inline Vec load(const double* unaligned) {
  Vec v;
  std::memcpy(&v, unaligned, sizeof v);
  return v;
}

inline Vec splat(double value) { return value - Vec{}; }

inline Vec keep_bits(Vec v, Mask bits) {
  return reinterpret_cast<Vec>(reinterpret_cast<Mask>(v) & bits);
}

inline Vec magnitude(Vec v) { return keep_bits(v, Mask{} + INT64_MAX); }
// `size` is not negative.
inline Vec with_sign(Vec size, Vec sign) {
  return reinterpret_cast<Vec>(reinterpret_cast<Mask>(size) |
                               (reinterpret_cast<Mask>(sign) & INT64_MIN));
}
inline Vec smaller(Vec a, Vec b) { return a < b ? a : b; }
inline Vec larger(Vec a, Vec b) { return a > b ? a : b; }

// Lane k holds bit k.
inline Mask lane_bits() {
  Mask bits{};
  TRIMREG_UNROLL
  for (std::size_t k = 0; k < kWidth; ++k) {
    bits[k] = std::int64_t{1} << k;
  }
  return bits;
}

// Reductions halve the vector until two lanes are left.
template <class Element, std::size_t Lanes>
struct Halves {
  using Half [[gnu::vector_size(Lanes / 2 * sizeof(Element))]] = Element;
  Half low;
  Half high;
};

template <class Element, std::size_t Lanes = kWidth, class Whole>
inline Element fold_lanes(Whole whole) {
  if constexpr (Lanes == 2) {
    return whole[0] + whole[1];
  } else {
    Halves<Element, Lanes> halves;
    std::memcpy(&halves, &whole, sizeof whole);
    return fold_lanes<Element, Lanes / 2>(halves.low + halves.high);
  }
}

inline double lane_sum(Vec v) { return fold_lanes<double>(v); }
inline std::int64_t lane_sum(Mask mask) { return fold_lanes<std::int64_t>(mask); }
inline bool any(Mask mask) { return lane_sum(mask) != 0; }

}  // namespace trimreg::TRIMREG_LOOPS

#endif
