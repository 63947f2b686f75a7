#pragma once

#include <Keyfold/backend/Compiler.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

// Facts about memory, and hints on loads and stores. None changes a result.

namespace Keyfold::detail {

/// Tells the compiler that `memory` is level-0 scratch.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* assume_scratch(T* memory) {
#ifdef KEYFOLD_COMPILING_CUDA
  extern __shared__ __align__(16) char keyfold_scratch[];
  const auto start = static_cast<unsigned>(__cvta_generic_to_shared(keyfold_scratch));
  return reinterpret_cast<T*>(
      keyfold_scratch +
      static_cast<int>(static_cast<unsigned>(__cvta_generic_to_shared(memory)) - start));
#else
  return memory;
#endif
}

/// Whether `address` is known to be in level-0 scratch, where a GPU has no atomics for reals.
KOKKOS_FORCEINLINE_FUNCTION bool is_scratch([[maybe_unused]] const void* address) {
#ifdef KEYFOLD_COMPILING_CUDA
  return __isShared(address) != 0;
#else
  return false;
#endif
}

/// Fills 16 aligned bytes, in one store, with copies of a `value` of 4 or 8.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_block(void* block, const T& value) {
  std::uint32_t words[2];
  __builtin_memcpy(words, &value, sizeof(T));
  if (sizeof(T) == 4) words[1] = words[0];
#ifdef KEYFOLD_COMPILING_CUDA
  *static_cast<uint4*>(block) = {words[0], words[1], words[0], words[1]};
#else
  const std::uint32_t all[4] = {words[0], words[1], words[0], words[1]};
  __builtin_memcpy(__builtin_assume_aligned(block, sizeof(all)), all, sizeof(all));
#endif
}

/// The `items` in 16 aligned bytes, from one load.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto load_block(const T* first) {
  struct alignas(16) Block {
    T items[16 / sizeof(T)];
  };
  return *reinterpret_cast<const Block*>(first);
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

/// `*item`, or `other` if `skip`, in which case the item may be junk. A GPU saves the load, and a
/// CPU, which could not foresee it, the branch.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T unless(bool skip, const T* item, const T& other) {
#if !defined(KEYFOLD_COMPILING_CUDA) && !defined(KEYFOLD_COMPILING_HIP)
  if constexpr (std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const Bits mask = static_cast<Bits>(skip) - 1;
    return Kokkos::bit_cast<T>((Kokkos::bit_cast<Bits>(*item) & mask) |
                               (Kokkos::bit_cast<Bits>(other) & ~mask));
  }
#endif
  return skip ? other : *item;
}

/// `number` itself, with its origin hidden. CUDA would mask a loaded byte again at each use, and
/// keep a flag for each way out of a loop.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION T opaque(T number) {
#ifdef KEYFOLD_COMPILING_CUDA
  if constexpr (sizeof(T) == 8) {
    asm("" : "+l"(number));
  } else {
    asm("" : "+r"(number));
  }
#endif
  return number;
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
