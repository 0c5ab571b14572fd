#ifndef TRIMREG_CONSENSUS_LEVELLING_H
#define TRIMREG_CONSENSUS_LEVELLING_H

// Ends a box for real points. Where a set is thinnest, its two faces overlap when seen across the
// slab, so any normal that keeps both faces level leaves it as thin. One normal in the box that
// levels every crossing pair, to rounding, therefore stands for the whole box.

#include <optional>

#include "consensus/crossings.h"
#include "consensus/region.h"

namespace trimreg {

std::optional<Point> levelling_normal(const Band& band, const Box& box, const Point& pivot,
                                      const Crossings& crossings);

// Improves `best` to the region's best slab with this normal.
void try_normal(const Point& normal, const Region& region, const Cloud& cloud, Slab& best);

}  // namespace trimreg

#endif
