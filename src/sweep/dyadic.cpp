#include "sweep/dyadic.h"

#include <algorithm>
#include <cmath>

namespace trimreg {
namespace {

__extension__ using TwoLimbs = unsigned __int128;
constexpr int kLimbBits = 64;

}  // namespace

Dyadic::Dyadic(double value, int exponent) {
  int own = 0;
  const auto mantissa = static_cast<Limb>(std::frexp(std::fabs(value), &own) * 0x1p53);
  const int lowest = own + exponent - 53;
  const int shift = (lowest % kLimbBits + kLimbBits) % kLimbBits;
  const TwoLimbs shifted = TwoLimbs{mantissa} << shift;
  Limb* out = start(value < 0 ? -1 : 1, (lowest - shift) / kLimbBits, 2);
  out[0] = static_cast<Limb>(shifted);
  out[1] = static_cast<Limb>(shifted >> kLimbBits);
  trim();
}

Dyadic::Limb* Dyadic::start(int sign, int first, int size) {
  sign_ = sign;
  first_ = first;
  size_ = size;
  if (size > kLocalLimbs) {
    long_.resize(size);
  }
  return limbs();
}

void Dyadic::trim() {
  Limb* own = limbs();
  while (size_ > 0 && own[size_ - 1] == 0) {
    --size_;
  }
  if (size_ == 0) {
    sign_ = first_ = 0;
  } else if (own[0] == 0) {
    Limb* lowest = std::find_if(own, own + size_, [](Limb limb) { return limb != 0; });
    first_ += static_cast<int>(lowest - own);
    size_ = static_cast<int>(std::copy(lowest, own + size_, own) - own);
  }
}

std::vector<std::pair<int, double>> Dyadic::digits() const {
  std::vector<std::pair<int, double>> digits;
  for (int k = 0; k < 2 * size_; ++k) {
    const auto digit = static_cast<std::uint32_t>(limbs()[k / 2] >> (k % 2 * kDigitBits));
    if (digit != 0) {
      digits.emplace_back(2 * first_ + k, sign_ * static_cast<double>(digit));
    }
  }
  return digits;
}

std::pair<double, int> Dyadic::split() const {
  const double top =
      static_cast<double>(at(end() - 1)) * 0x1p64 + static_cast<double>(at(end() - 2));
  int exponent = 0;
  const double fraction = std::frexp(top, &exponent);
  return {sign_ * fraction, exponent + kLimbBits * (end() - 2)};
}

double ratio(const Dyadic& a, const Dyadic& b) {
  const auto [above, above_exponent] = a.split();
  const auto [below, below_exponent] = b.split();
  return std::ldexp(above / below, above_exponent - below_exponent);
}

Dyadic Dyadic::operator-() const {
  Dyadic opposite = *this;
  opposite.sign_ = -sign_;
  return opposite;
}

int Dyadic::compare_sizes(const Dyadic& a, const Dyadic& b) {
  for (int place = std::max(a.end(), b.end()); place-- > std::min(a.first_, b.first_);) {
    if (a.at(place) != b.at(place)) {
      return a.at(place) > b.at(place) ? 1 : -1;
    }
  }
  return 0;
}

int compare(const Dyadic& a, const Dyadic& b) {
  if (a.sign_ != b.sign_) {
    return a.sign_ > b.sign_ ? 1 : -1;
  }
  return a.sign_ * Dyadic::compare_sizes(a, b);
}

Dyadic Dyadic::add(const Dyadic& a, const Dyadic& b, int b_sign) {
  if (a.sign_ == 0 || b_sign == 0) {
    return b_sign == 0 ? a : b_sign == b.sign_ ? b : -b;
  }
  const bool alike = a.sign_ == b_sign;
  const bool a_leads = alike || compare_sizes(a, b) >= 0;
  const Dyadic& larger = a_leads ? a : b;
  const Dyadic& smaller = a_leads ? b : a;
  const int first = std::min(a.first_, b.first_);
  Dyadic sum;
  Limb* out = sum.start(a_leads ? a.sign_ : b_sign, first, std::max(a.end(), b.end()) - first + 1);
  Limb carry = 0;
  for (int k = 0; k < sum.size_; ++k) {
    const TwoLimbs step = TwoLimbs{smaller.at(first + k)} + carry;
    const TwoLimbs total = alike ? larger.at(first + k) + step : larger.at(first + k) - step;
    out[k] = static_cast<Limb>(total);
    carry = static_cast<Limb>(total >> kLimbBits) & 1U;
  }
  sum.trim();
  return sum;
}

Dyadic operator*(const Dyadic& a, const Dyadic& b) {
  Dyadic product;
  Dyadic::Limb* out = product.start(a.sign_ * b.sign_, a.first_ + b.first_, a.size_ + b.size_);
  const Dyadic::Limb* right = b.limbs();
  for (int i = 0; i < a.size_; ++i) {
    const TwoLimbs left = a.limbs()[i];
    TwoLimbs carry = 0;
    for (int j = 0; left != 0 && j < b.size_; ++j) {
      carry += left * right[j] + out[i + j];
      out[i + j] = static_cast<Dyadic::Limb>(carry);
      carry >>= kLimbBits;
    }
    out[i + b.size_] = static_cast<Dyadic::Limb>(carry);
  }
  product.trim();
  return product;
}

// With no remainder, the limbs of a quotient by an odd number follow from the lowest up.
Dyadic operator/(Dyadic a, const Dyadic& b) {
  using Limb = Dyadic::Limb;
  const Dyadic shift(1, -__builtin_ctzll(b.limbs()[0]));
  const Dyadic odd = b * shift;
  Limb inverse = odd.limbs()[0];
  for (int correct_bits = 3; correct_bits < kLimbBits; correct_bits *= 2) {
    inverse *= 2 - odd.limbs()[0] * inverse;
  }
  Dyadic quotient;
  const int size = std::max(a.size_ - odd.size_ + 1, 0);
  Limb* out = quotient.start(a.sign_ * b.sign_, a.first_ - odd.first_, size);
  Limb* rest = a.limbs();
  for (int i = 0; i < size; ++i) {
    out[i] = rest[i] * inverse;
    TwoLimbs owed = 0;
    for (int j = 0; i + j < size; ++j) {
      owed += TwoLimbs{out[i]} * odd.at(odd.first_ + j);
      const auto low = static_cast<Limb>(owed);
      owed = (owed >> kLimbBits) + (rest[i + j] < low ? 1 : 0);
      rest[i + j] -= low;
    }
  }
  quotient.trim();
  return quotient * shift;
}

Dyadic dot(const ExactVector& a, const ExactVector& b) {
  Dyadic sum;
  for (std::size_t j = 0; j < std::min(a.size(), b.size()); ++j) {
    if (a[j].sign() != 0 && b[j].sign() != 0) {
      sum = sum + a[j] * b[j];
    }
  }
  return sum;
}

void eliminate(std::vector<ExactVector>& vectors, const ExactVector& values, std::size_t pivot,
               Dyadic& divisor) {
  for (std::size_t k = 0; k < vectors.size(); ++k) {
    for (std::size_t j = 0; k != pivot && j < vectors[k].size(); ++j) {
      if (vectors[k][j].sign() != 0 || vectors[pivot][j].sign() != 0) {
        vectors[k][j] = (values[pivot] * vectors[k][j] - values[k] * vectors[pivot][j]) / divisor;
      }
    }
  }
  divisor = values[pivot];
}

}  // namespace trimreg
