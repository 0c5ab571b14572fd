#ifndef TRIMREG_CONSENSUS_LATTICE_H
#define TRIMREG_CONSENSUS_LATTICE_H

// Exact arithmetic for whole-numbered points. The thinnest slab around any set has a normal that
// is orthogonal to d - 1 independent vectors, each the difference of two points on a face or an
// edge of the cube of normals. Such a vertex is whole too, so it can be tried without rounding.

#include <optional>
#include <vector>

#include "consensus/crossings.h"
#include "consensus/null_space.h"
#include "consensus/region.h"
#include "runtime/context.h"

namespace trimreg {

using Vertex = NullSpace<Wide>::Normal;

// The vertices in a box, unless finding them would take more than `most_trials`.
std::optional<std::vector<Vertex>> find_vertices(const Band& band, const Box& box,
                                                 const Crossings& crossings, double most_trials,
                                                 Context& context);

// Improves `best` to the region's best slab with this normal.
void try_vertex(const Vertex& vertex, const Region& region, const Cloud& cloud, Slab& best);

// The slab with this normal whose lower face passes through `anchor`.
Slab slab_from(const Vertex& vertex, const Point& anchor, const Cloud& cloud);

}  // namespace trimreg

#endif
