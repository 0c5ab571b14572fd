#ifndef TRIMREG_KERNELS_CRITERION_H
#define TRIMREG_KERNELS_CRITERION_H

namespace trimreg {

// Over the covered residuals: the sum of squares, the sum of sizes, and the largest square.
enum class Criterion { kLts, kLta, kLms };

}  // namespace trimreg

#endif
