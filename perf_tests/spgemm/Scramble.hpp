#pragma once

#include <Kokkos_Macros.hpp>

#include <cstdint>

namespace bench {

/// 64 well-mixed bits from any 64, the same on every machine: the source of all randomness here.
KOKKOS_INLINE_FUNCTION std::uint64_t scramble(std::uint64_t bits) {
  for (int round = 0; round < 3; ++round) {
    bits = (bits + 1) * 0x9E3779B97F4A7C15;
    bits ^= bits >> 31;
  }
  return bits;
}

/// A number in [0, 1) that depends on `seed` alone.
KOKKOS_INLINE_FUNCTION double uniform(std::uint64_t seed) {
  return static_cast<double>(scramble(seed) >> 11) * 0x1p-53;
}

}  // namespace bench
