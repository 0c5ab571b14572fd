#ifndef TRIMREG_CONSENSUS_GROUPS_H
#define TRIMREG_CONSENSUS_GROUPS_H

#include <vector>

#include "consensus/band.h"

namespace trimreg {

// Parts the points where their scales are so far apart that rounding at one is wider than the slab
// and swamps the other. Nearly always there is one group. Those nearest the origin come first.
std::vector<Band> group_by_scale(Band band, double width);

enum class Middle { kLower, kUpper };

// The median distance from `centre` of a sample of the points that are not at it, or 0.
double spread_about(const Band& band, const Point& centre, Middle tie = Middle::kLower);

}  // namespace trimreg

#endif
