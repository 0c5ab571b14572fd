#include "kernels/prelude.h"

#ifdef TRIMREG_WIDE_KERNELS

#define TRIMREG_WIDTH 4
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#include "kernels/loops/all.h"
#pragma clang attribute pop
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#include "kernels/loops/all.h"
#pragma GCC pop_options
#endif

const trimreg::Kernels& trimreg::avx2_kernels() { return width4::kKernels; }

#endif
