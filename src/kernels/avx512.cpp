#include "kernels/prelude.h"

#ifdef TRIMREG_WIDE_KERNELS

#define TRIMREG_WIDTH 8
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512dq,avx2,fma"))), \
                             apply_to = function)
#include "kernels/loops/all.h"
#pragma clang attribute pop
#else
#pragma GCC push_options
#pragma GCC target("avx512f,avx512dq,avx2,fma")
#include "kernels/loops/all.h"
#pragma GCC pop_options
#endif

const trimreg::Kernels& trimreg::avx512_kernels() { return width8::kKernels; }

#endif
