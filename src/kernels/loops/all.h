#ifndef TRIMREG_KERNELS_LOOPS_ALL_H
#define TRIMREG_KERNELS_LOOPS_ALL_H

#include "kernels/loops/absolute.h"
#include "kernels/loops/anneal.h"
#include "kernels/loops/arrays.h"
#include "kernels/loops/boxes.h"
#include "kernels/loops/elemental.h"
#include "kernels/loops/rows.h"
#include "kernels/loops/slabs.h"

namespace trimreg::TRIMREG_LOOPS {

inline constexpr Kernels kKernels{
    kWidth,         &kBoxKernels,      subtract_fit,   add_cross_products, sum_of_sizes,
    weigh_side,     signed_sums,       zero_crossings, leverages,          solve_in_place<double>,
    add_centred,    count_at_most,     tally,          find_largest,       find_between,
    elemental_fits, concentrate_lanes, cover_bins,     sieve_points,       add_running_counts,
    largest_rise};

}  // namespace trimreg::TRIMREG_LOOPS

#endif
