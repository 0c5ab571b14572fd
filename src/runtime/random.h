#ifndef TRIMREG_RUNTIME_RANDOM_H
#define TRIMREG_RUNTIME_RANDOM_H

#include <cstddef>
#include <cstdint>

namespace trimreg {

// SplitMix64. The standard library's distributions differ between compilers, so draws are made
// here. Tasks take a stream by their index, which keeps results apart from the thread count.
class Random {
 public:
  Random() = default;
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  [[nodiscard]] Random stream(std::uint64_t index) const { return Random(state_ + mix(index + 1)); }

  // Uniform on [0, 1).
  double uniform() {
    state_ += 0x9e3779b97f4a7c15U;
    return static_cast<double>(static_cast<std::int64_t>(mix(state_) >> 11U)) * 0x1p-53;
  }

  // Uniform on 0, ..., bound - 1.
  std::size_t below(std::size_t bound) {
    return static_cast<std::size_t>(
        static_cast<std::int64_t>(uniform() * static_cast<double>(bound)));
  }

 private:
  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_ = 0;
};

}  // namespace trimreg

#endif
