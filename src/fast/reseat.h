#ifndef TRIMREG_FAST_RESEAT_H
#define TRIMREG_FAST_RESEAT_H

#include "trimmed/levels.h"

namespace trimreg {

// A trimmed fit may rest a small level's effects on a few rows, even on outliers, and the level's
// good rows then look bad. Where most of a level lies beyond `cutoff`, this refits the effects
// that belong to that level alone on the majority of its rows.
Vector reseat_levels(TableView table, const std::vector<Factor>& factors, Vector coef,
                     double cutoff, Engine& engine);

}  // namespace trimreg

#endif
