#pragma once

#include <Keyfold/backend/Compiler.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace Keyfold::detail {

/// Tells the compiler that `memory` is level-0 scratch, so that it uses the instructions for that.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* assume_scratch(T* memory) {
#ifdef KEYFOLD_COMPILING_CUDA
  return static_cast<T*>(__cvta_shared_to_generic(__cvta_generic_to_shared(memory)));
#else
  return memory;
#endif
}

/// Reads a word that other threads may be changing.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T relaxed_load(const T* word) {
#if defined(KEYFOLD_COMPILING_CUDA) || defined(KEYFOLD_COMPILING_HIP)
  if constexpr (std::is_arithmetic_v<T>) {
    return *static_cast<const volatile T*>(word);
  } else
#endif
  {
    return Kokkos::atomic_load(word);
  }
}

}  // namespace Keyfold::detail
