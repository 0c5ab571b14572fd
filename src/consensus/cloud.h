#ifndef TRIMREG_CONSENSUS_CLOUD_H
#define TRIMREG_CONSENSUS_CLOUD_H

#include <memory>

#include "consensus/band.h"
#include "consensus/slab.h"

namespace trimreg {

// The problem as the search sees it.
struct Cloud {
  std::shared_ptr<const Band> original;  // distinct points, in the user's coordinates
  std::shared_ptr<const Band> points;    // the same, shifted and in `unit`s
  double unit = 1;
  double weight = 0;
  Point low{};  // the bounding box
  Point high{};
  Point median{};
  bool lattice = false;  // whole numbers, small enough for exact arithmetic
  SlabRule rule;
  double face_grains = 0;  // for real points: kInsideGrains, or kTieGrains if ties are in

  [[nodiscard]] std::size_t dimensions() const { return points->dimensions(); }
  // A length of the user's in these units, cut to one that still spans every point.
  [[nodiscard]] double length(double users) const;
};

Cloud make_cloud(Band distinct, SlabRule rule);

}  // namespace trimreg

#endif
