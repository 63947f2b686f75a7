#pragma once

#include <Keyfold/backend/Compiler.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace Keyfold::detail {

/// `x` itself, but the compiler cannot fuse the multiplication that made it with an addition.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T rounded(T x) {
  if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
#if defined(KEYFOLD_COMPILING_CUDA)
    // The assembler fuses too, but never these. Adding -0 changes no number.
    if constexpr (std::same_as<T, float>) {
      x = __fadd_rn(x, -0.0F);
    } else {
      x = __dadd_rn(x, -0.0);
    }
#elif defined(KEYFOLD_COMPILING_HIP)
    asm("" : "+v"(x));
#elif defined(__x86_64__)
    asm("" : "+x"(x));
#elif defined(__aarch64__)
    asm("" : "+w"(x));
#else
    asm("" : "+m"(x));
#endif
  }
  return x;
}

}  // namespace Keyfold::detail
