#ifndef TRIMREG_CERTIFY_COARSE_ROWS_H
#define TRIMREG_CERTIFY_COARSE_ROWS_H

#include "trimmed/table.h"

namespace trimreg {

// A frame's rows, gathered on a grid. Large boxes cannot tell neighbours apart, and need not try.
struct CoarseRows {
  // The weighted mean of each gathering, and one more column: its blur. No member differs from
  // the mean in column j by more than the blur times radii[j].
  Table means;
  Vector radii;
};

// On ever coarser grids, each of which leaves far fewer rows than the last. There may be none.
// An exact proof gets only the finest: it ends on the rows, and each grid on its way copies them.
std::vector<CoarseRows> coarsen(TableView rows, bool exact, Engine& engine);

}  // namespace trimreg

#endif
