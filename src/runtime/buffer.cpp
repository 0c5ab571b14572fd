#include "runtime/buffer.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace trimreg {

Buffer::Buffer(std::size_t size) {
  constexpr std::size_t kVectorBytes = 64;
  constexpr std::size_t kHugePageBytes = std::size_t{2} << 20U;
  const std::size_t bytes = size * sizeof(double);
  const std::size_t alignment = bytes >= 2 * kHugePageBytes ? kHugePageBytes : kVectorBytes;
  std::size_t space = bytes + alignment;
  memory_.reset(::operator new(space));
  void* start = memory_.get();
  data_ = static_cast<double*>(std::align(alignment, bytes, start, space));
#ifdef MADV_HUGEPAGE
  // Faulting a large table in, small page by small page, costs more than filling it.
  if (alignment == kHugePageBytes) {
    madvise(data_, bytes, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace trimreg
