#ifndef TRIMREG_RUNTIME_HASH_H
#define TRIMREG_RUNTIME_HASH_H

#include <cstdint>
#include <cstring>

namespace trimreg {

// Extends the hash of a row by one number. Its leading bits are the best mixed.
inline std::uint64_t hash_with(std::uint64_t hash, double value) {
  value += 0.0;  // -0 becomes 0
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  bits ^= hash;
  return (bits ^ (bits >> 32U)) * 0x9e3779b97f4a7c15U;
}

}  // namespace trimreg

#endif
