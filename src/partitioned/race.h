#ifndef TRIMREG_PARTITIONED_RACE_H
#define TRIMREG_PARTITIONED_RACE_H

#include "partitioned/descend.h"

namespace trimreg {

// Descends from all the starts in the same rounds, dropping those that lag, and gives the best.
RemoteDescent race(const Rounds& rounds, double covered, const std::vector<Vector>& starts,
                   const Rounding& rounding, Engine& engine);

}  // namespace trimreg

#endif
