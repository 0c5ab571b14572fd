#include "kernels/prelude.h"

#define TRIMREG_WIDTH 2
#include "kernels/loops/all.h"

const trimreg::Kernels& trimreg::baseline_kernels() { return width2::kKernels; }
