#ifndef TRIMREG_KERNELS_LOOPS_ALL_H
#define TRIMREG_KERNELS_LOOPS_ALL_H

#include "kernels/loops/arrays.h"
#include "kernels/loops/elemental.h"
#include "kernels/loops/lanes.h"
#include "kernels/loops/rows.h"

namespace trimreg::TRIMREG_LOOPS {

inline constexpr Kernels kKernels{
    kWidth,      subtract_fit,  add_cross_products, leverages,      solve_in_place<double>,
    add_centred, count_at_most, find_between,       elemental_fits, concentrate_lanes};

}  // namespace trimreg::TRIMREG_LOOPS

#endif
