#pragma once

#include <Keyfold/backend/Compiler.hpp>
#include <Keyfold/backend/gpu/Machine.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <type_traits>

// Relaxed atomics. On CUDA, Kokkos' own are inline assembly on generic addresses, which hides
// from the compiler that a table lies in shared memory; CUDA's built-ins do not.

namespace Keyfold::detail {

/// Reads a word that other threads may be changing.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T relaxed_load(const T* word) {
#if defined(KEYFOLD_COMPILING_CUDA) || defined(KEYFOLD_COMPILING_HIP)
  if constexpr (std::is_arithmetic_v<T>) {
    return *static_cast<const volatile T*>(word);
  } else
#endif
  {
    const T seen = Kokkos::atomic_load(word);
    Wavefront::let_others_run();
    return seen;
  }
}

/// Writes a word that other threads may be using. Kokkos' own store is an exchange on a GPU.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION void relaxed_store(T* word, T value) {
#if defined(KEYFOLD_COMPILING_CUDA) || defined(KEYFOLD_COMPILING_HIP)
  *static_cast<volatile T*>(word) = value;
#else
  Kokkos::atomic_store(word, value);
#endif
}

#ifdef KEYFOLD_COMPILING_CUDA
/// The type in which CUDA's built-ins take a T.
template <class T>
using CudaWord =
    std::conditional_t<std::floating_point<T>, T,
                       std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>>;

#define KEYFOLD_BUILT_IN(call)                      \
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) { \
    using Word = CudaWord<T>;                       \
    auto* word = reinterpret_cast<Word*>(target);   \
    return call;                                    \
  } else
#else
#define KEYFOLD_BUILT_IN(call)
#endif

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void relaxed_add(T* target, T value) {
  KEYFOLD_BUILT_IN(static_cast<void>(atomicAdd(word, static_cast<Word>(value)))) {
    Kokkos::atomic_add(target, value);
  }
}

template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION void relaxed_or(T* target, T value) {
  KEYFOLD_BUILT_IN(static_cast<void>(atomicOr(word, static_cast<Word>(value)))) {
    Kokkos::atomic_or(target, value);
  }
}

/// Stores `desired` if `expected` is there, and returns what was there.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION T compare_and_swap(T* target, T expected, T desired) {
  KEYFOLD_BUILT_IN(
      static_cast<T>(atomicCAS(word, static_cast<Word>(expected), static_cast<Word>(desired)))) {
    return Kokkos::atomic_compare_exchange(target, expected, desired);
  }
}

/// Likewise for any other type of 4 or 8 bytes, which is compared as bits.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T compare_and_swap(T* target, T expected, T desired) {
#ifdef KEYFOLD_COMPILING_CUDA
  using Bits = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  return Kokkos::bit_cast<T>(atomicCAS(reinterpret_cast<Bits*>(target),
                                       Kokkos::bit_cast<Bits>(expected),
                                       Kokkos::bit_cast<Bits>(desired)));
#else
  return Kokkos::atomic_compare_exchange(target, expected, desired);
#endif
}

#undef KEYFOLD_BUILT_IN

}  // namespace Keyfold::detail
