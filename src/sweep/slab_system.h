#ifndef TRIMREG_SWEEP_SLAB_SYSTEM_H
#define TRIMREG_SWEEP_SLAB_SYSTEM_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "linalg/matrix.h"
#include "trimmed/criterion.h"

namespace trimreg {

// Slabs about a fit, whose heights grow geometrically. Slab 0 holds the residuals below `first` in
// size, and the last one all from `last` up. The boundaries are the doubles whose mantissas have
// few bits, so a shift finds a residual's slab.
class SlabSystem {
 public:
  // No boundary is more than 1 + `growth` times the one before.
  SlabSystem(Trimming trimming, double first, double last, double growth)
      : trimming_(trimming),
        shift_(kMantissaBits - static_cast<int>(std::ceil(-std::log2(std::min(growth, 1.0))))),
        base_(key(first) - 1),
        last_(key(last) + 1 - base_),
        losses_(last_ + 1) {
    for (std::int64_t slab = 1; slab <= last_; ++slab) {
      const double size = boundary(slab);
      losses_[slab] = trimming.criterion == Criterion::kLta ? size : size * size;
    }
  }

  [[nodiscard]] std::size_t size() const { return losses_.size(); }

  // Negative below the fit.
  [[nodiscard]] std::int64_t slab_of(double residual) const {
    const std::int64_t slab = std::clamp<std::int64_t>(key(std::fabs(residual)) - base_, 0, last_);
    return slab * (1 - 2 * static_cast<std::int64_t>(std::signbit(residual)));  // with no branch
  }

  // A residual in the middle of a slab.
  [[nodiscard]] double middle_of(std::int64_t slab) const {
    const double size =
        slab == 0 ? 0 : (boundary(std::abs(slab)) + boundary(std::abs(slab) + 1)) / 2;
    return slab < 0 ? -size : size;
  }

  // The trimmed cost of the weights in `count` slabs, each at its slab's inner boundary. `entry(k)`
  // gives a slab and its weight, from the innermost on.
  template <class Entry>
  [[nodiscard]] double least_cost(std::size_t count, const Entry& entry) const {
    double cost = 0;
    double missing = trimming_.enough();
    for (std::size_t k = 0; k < count; ++k) {
      const auto [slab, weight] = entry(k);
      if (weight >= missing) {
        return cost + missing * losses_[slab];
      }
      cost += weight * losses_[slab];
      missing -= weight;
    }
    return kInfinity;
  }

 private:
  static constexpr int kMantissaBits = 52;

  [[nodiscard]] std::int64_t key(double size) const {
    std::int64_t bits = 0;
    std::memcpy(&bits, &size, sizeof bits);
    return bits >> shift_;
  }

  [[nodiscard]] double boundary(std::int64_t slab) const {
    const std::int64_t bits = (base_ + slab) << shift_;
    double size = 0;
    std::memcpy(&size, &bits, sizeof size);
    return size;
  }

  Trimming trimming_;
  int shift_;
  std::int64_t base_;
  std::int64_t last_;
  Vector losses_;
};

}  // namespace trimreg

#endif
