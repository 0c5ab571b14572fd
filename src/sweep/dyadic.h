#ifndef TRIMREG_SWEEP_DYADIC_H
#define TRIMREG_SWEEP_DYADIC_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace trimreg {

// An integer of any length times a power of two. Every double is one, and sums and products of
// them are exact, with no overflow or underflow.
class Dyadic {
 public:
  static constexpr int kDigitBits = 32;

  Dyadic() = default;
  // value * 2^exponent, for a finite value.
  explicit Dyadic(double value, int exponent = 0);

  [[nodiscard]] int sign() const { return sign_; }
  // About log2 of the size.
  [[nodiscard]] int order() const { return split().second; }
  // The number is the sum of value * 2^(32 * place) over these (place, value), none of them 0.
  [[nodiscard]] std::vector<std::pair<int, double>> digits() const;

  Dyadic operator-() const;
  friend Dyadic operator+(const Dyadic& a, const Dyadic& b) { return add(a, b, b.sign_); }
  friend Dyadic operator-(const Dyadic& a, const Dyadic& b) { return add(a, b, -b.sign_); }
  friend Dyadic operator*(const Dyadic& a, const Dyadic& b);
  // The quotient must itself be dyadic.
  friend Dyadic operator/(Dyadic a, const Dyadic& b);
  // The sign of a - b.
  friend int compare(const Dyadic& a, const Dyadic& b);
  // a / b with a relative error below 4 * epsilon, unless it overflows or underflows.
  friend double ratio(const Dyadic& a, const Dyadic& b);

 private:
  using Limb = std::uint64_t;
  static constexpr int kLocalLimbs = 6;

  static Dyadic add(const Dyadic& a, const Dyadic& b, int b_sign);
  static int compare_sizes(const Dyadic& a, const Dyadic& b);

  [[nodiscard]] const Limb* limbs() const { return long_.empty() ? short_.data() : long_.data(); }
  Limb* limbs() { return long_.empty() ? short_.data() : long_.data(); }
  [[nodiscard]] int end() const { return first_ + size_; }
  [[nodiscard]] Limb at(int place) const {
    return place >= first_ && place < end() ? limbs()[place - first_] : 0;
  }
  [[nodiscard]] std::pair<double, int> split() const;
  // For a new number: makes room for zeroed limbs.
  Limb* start(int sign, int first, int size);
  void trim();

  int sign_ = 0;
  int first_ = 0;  // the place of the lowest limb
  int size_ = 0;
  std::array<Limb, kLocalLimbs> short_{};
  std::vector<Limb> long_;
};

using ExactVector = std::vector<Dyadic>;

Dyadic dot(const ExactVector& a, const ExactVector& b);

// A step of Bareiss's elimination. `values` are some linear function's, on the vectors. Takes from
// each other vector the multiple of the pivot that makes its value 0. `divisor` starts as 1.
void eliminate(std::vector<ExactVector>& vectors, const ExactVector& values, std::size_t pivot,
               Dyadic& divisor);

}  // namespace trimreg

#endif
