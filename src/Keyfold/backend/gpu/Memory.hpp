#pragma once

#include <Keyfold/backend/Compiler.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// Facts about memory, and hints on loads and stores. None changes a result.

namespace Keyfold::detail {

/// Tells the compiler that `memory` is level-0 scratch.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* assume_scratch(T* memory) {
#ifdef KEYFOLD_COMPILING_CUDA
  return static_cast<T*>(__cvta_shared_to_generic(__cvta_generic_to_shared(memory)));
#else
  return memory;
#endif
}

/// Fills 16 aligned bytes with `word`, in one store.
KOKKOS_FORCEINLINE_FUNCTION void store_block(void* block, std::uint32_t word) {
#ifdef KEYFOLD_COMPILING_CUDA
  *static_cast<uint4*>(block) = {word, word, word, word};
#else
  const std::uint32_t words[4] = {word, word, word, word};
  __builtin_memcpy(__builtin_assume_aligned(block, sizeof(words)), words, sizeof(words));
#endif
}

/// Loads 16 aligned bytes of global memory that will not be read again, and so should not
/// displace others.
template <class T>
  requires(sizeof(T) == 16 && alignof(T) == 16)
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T* block) {
#ifdef KEYFOLD_COMPILING_CUDA
  return Kokkos::bit_cast<T>(__ldcs(reinterpret_cast<const uint4*>(block)));
#else
  return *block;
#endif
}

/// Starts to bring global memory into the L2 cache.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_global([[maybe_unused]] const void* address) {
#ifdef KEYFOLD_COMPILING_CUDA
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

/// Keeps the loads behind `value` from sinking into a later branch, where they would no longer
/// overlap with their neighbours.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void keep_here([[maybe_unused]] const T& value) {
#ifdef KEYFOLD_COMPILING_CUDA
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  KEYFOLD_UNROLL
  for (const std::uint32_t word : words) asm volatile("" : : "r"(word));
#endif
}

}  // namespace Keyfold::detail
