#include "kernels/kernels.h"

namespace trimreg {

std::vector<const Kernels*> available_kernels() {
  std::vector<const Kernels*> available{&baseline_kernels()};
#ifdef TRIMREG_WIDE_KERNELS
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    available.push_back(&avx2_kernels());
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
      available.push_back(&avx512_kernels());
    }
  }
#endif
  return available;
}

}  // namespace trimreg
