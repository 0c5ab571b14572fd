#ifndef TRIMREG_KERNELS_PRELUDE_H
#define TRIMREG_KERNELS_PRELUDE_H

// Every header that the loops use. They come before the instruction set is widened: an inline
// function compiled for a wide set could otherwise be linked into code that runs without it.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>

#include "kernels/kernels.h"
#include "runtime/buffer.h"

#endif
