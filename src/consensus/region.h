#ifndef TRIMREG_CONSENSUS_REGION_H
#define TRIMREG_CONSENSUS_REGION_H

// A region is a set of slabs: a box of normals and a window of levels. Its bound comes from a
// histogram of the levels at which each point could be inside.

#include <memory>
#include <vector>

#include "consensus/cloud.h"
#include "kernels/kernels.h"

namespace trimreg {

// The points whose side is open somewhere in a region. Regions share it until it can shrink.
struct Undecided {
  std::shared_ptr<const Band> points;
  Band sample;  // of many points, to foretell what a pass would find
  Point pivot{};
  Point spread{};     // a mean distance from the pivot, 0 only if every distance is
  double inside = 0;  // the weight of the other points that are in every slab of the region
};

std::shared_ptr<const Undecided> make_undecided(std::shared_ptr<const Band> points,
                                                const Point& pivot, double inside);

struct Region {
  double bound = 0;  // minus the most weight that one of its slabs could hold
  Box box;
  Window window;
  std::shared_ptr<const Undecided> undecided;
  double shortfall = 0;  // a hopeful guess at how far its central slab falls below the bound
  int stalled = 0;       // splits since its points last became fewer

  [[nodiscard]] const Band& points() const { return *undecided->points; }
  [[nodiscard]] std::size_t bytes() const {
    return sizeof(Region) + (undecided ? points().bytes() / 2 : 0);
  }
  // How far a typical point's level moves across the box.
  [[nodiscard]] double slack() const { return dot(box.radius, undecided->spread); }
};

// All the slabs of one axis that hold a point.
Region whole_region(const Cloud& cloud, std::size_t axis, std::shared_ptr<const Band> points);

// Drops the points that are inside or outside throughout, if there are enough to be worth a copy.
void narrow(Region& region, const Cloud& cloud, const Kernels& kernels);

// Appends the parts of the region where a slab could hold more than `enough`. Returns the most
// that a slab could hold in the rest.
double keep_promising(const Region& region, double enough, const Cloud& cloud,
                      const Kernels& kernels, std::vector<Region>& parts);

// A good slab of the given width whose normal is the centre of the box.
Slab central_slab(const Region& region, const SlabRule& rule, const Kernels& kernels);

}  // namespace trimreg

#endif
