#ifndef TRIMREG_CONSENSUS_REGION_H
#define TRIMREG_CONSENSUS_REGION_H

// A region is a set of slabs: a box of normals and a window of levels. Its bound comes from a
// histogram of the levels at which each point could be inside.

#include <memory>
#include <vector>

#include "consensus/cells.h"
#include "kernels/kernels.h"

namespace trimreg {

// The cells or points whose side is open somewhere in a region. Regions share it until it can
// shrink.
struct Undecided {
  const Cells* layer = nullptr;
  std::shared_ptr<const Band> points;
  PointList cells{};  // their positions in a coarse layer, unless they are all of it
  double inside = 0;  // the weight of the others that are in every slab of the region
  Point pivot{};
  Point spread{};         // a mean distance from the pivot, 0 only if every distance is
  Point core{};           // in a coarse layer, a median distance
  bool lopsided = false;  // a few far points make up nearly all of some spread
  Band sample{};          // of many points, to foretell what a pass would find
};

struct Region {
  double bound = 0;  // minus the most weight that one of its slabs could hold
  Box box;
  Window window;
  std::shared_ptr<const Undecided> undecided;
  double shortfall = 0;  // a hopeful guess at how far its central slab falls below the bound
  int stalled = 0;       // splits since its points last became fewer

  [[nodiscard]] const Band& points() const { return *undecided->points; }
  [[nodiscard]] bool coarse() const { return undecided->layer->finer != nullptr; }
  [[nodiscard]] std::size_t bytes() const {
    return sizeof(Region) + (undecided ? points().bytes() / 2 : 0);
  }
  // How far a typical point's level moves across the box.
  [[nodiscard]] double slack() const { return dot(box.radius, undecided->spread); }
};

// All the slabs of one axis that hold a point.
Region whole_region(const Cloud& cloud, std::size_t axis, const Cells& layer);

// Drops the points that are inside or outside throughout, if there are enough to be worth a copy.
void narrow(Region& region, const Cloud& cloud, const Kernels& kernels);

// Whether a coarse region's cells blur its bound by much, beside the size of its box.
bool too_coarse(const Region& region);

// Narrows a coarse region, and replaces its cells by their parts.
void refine(Region& region, const Cloud& cloud, const Kernels& kernels);

// Appends the parts of the region where a slab could hold more than `enough`. Returns the most
// that a slab could hold in the rest.
double keep_promising(const Region& region, double enough, const Cloud& cloud,
                      const Kernels& kernels, std::vector<Region>& parts);

// A good slab of the given width whose normal is the centre of the box.
Slab central_slab(const Region& region, const SlabRule& rule, const Kernels& kernels);

}  // namespace trimreg

#endif
