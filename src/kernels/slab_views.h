#ifndef TRIMREG_KERNELS_SLAB_VIEWS_H
#define TRIMREG_KERNELS_SLAB_VIEWS_H

// The arguments of the loops that count points in slabs.

#include <array>
#include <cstddef>

namespace trimreg {

constexpr std::size_t kMostDimensions = 12;
constexpr std::size_t kPointBlock = 8;  // the widest vector
// Neighbouring points fall in the same bins. They take turns between copies of a histogram, so
// that one addition need not wait for the last.
constexpr std::size_t kHistogramCopies = 4;

using Point = std::array<double, kMostDimensions>;

// Aligned columns, padded to whole blocks with points of weight 0: the coordinates, then the
// weights. The sign of a weight is a flag (see BinPlan).
struct PointsView {
  const double* data = nullptr;
  std::size_t stride = 0;
  std::size_t size = 0;
  std::size_t dimensions = 0;
};

// With v = point - pivot, a point's level is normal . v, give or take a radius of sway . |v|.
struct Projection {
  Point pivot{};
  Point normal{};
  Point sway{};
};

// A point's weight covers the bins from floor(scale * (level - radius) + start) up to, but not
// including, floor(scale * (level + radius) + end). For a negative weight, the end is instead
// floor(scale * (level - radius) + flagged_end) where `use_flags` is set.
struct BinPlan {
  std::size_t bins = 0;
  double scale = 0;
  double start = 0;
  double end = 0;
  double flagged_end = 0;
  bool use_flags = false;
};

// A point is inside if |level - centre| + radius < inner, and outside if
// |level - centre| - radius > outer.
struct SievePlan {
  double centre = 0;
  double inner = 0;
  double outer = 0;
};

struct Sieved {
  std::size_t undecided = 0;
  double inside_weight = 0;
};

}  // namespace trimreg

#endif
