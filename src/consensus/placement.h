#ifndef TRIMREG_CONSENSUS_PLACEMENT_H
#define TRIMREG_CONSENSUS_PLACEMENT_H

#include <optional>

#include "consensus/cloud.h"
#include "linalg/matrix.h"

namespace trimreg {

// The slab 0 <= a . x + a[d] < width, in the user's coordinates.
struct UserSlab {
  Vector coefficients;
  double width = 0;
};

struct Placement {
  // Holds its points however the sum is rounded. It is wider than asked only by that rounding.
  UserSlab safe;
  // Where `safe` had to be wider: a slab of the width asked, which has points on its faces but
  // holds them in the usual orders of summing.
  std::optional<UserSlab> snug;
};

// Centres a slab on the points that `slab` holds. Its width is that of `rule`, in the user's
// units, or else `widest`.
Placement place(const Slab& slab, const Cloud& cloud, SlabRule rule, double widest,
                const Kernels& kernels);

}  // namespace trimreg

#endif
