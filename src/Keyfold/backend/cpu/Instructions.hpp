#pragma once

#include <Keyfold/backend/Compiler.hpp>

#include <concepts>
#include <cstddef>

// The vector instructions that the user's compiler flags allow. Each file of this folder also has
// a plain C++ path.
#if !defined(KEYFOLD_COMPILING_CUDA) && !defined(KEYFOLD_COMPILING_HIP)
#if defined(__AVX512F__) && defined(__AVX512BW__) && defined(__AVX512DQ__) && \
    defined(__AVX512VL__) && defined(__BMI2__)
#define KEYFOLD_AVX512
#elif defined(__AVX2__)
#define KEYFOLD_AVX2
#endif
#endif

#if defined(KEYFOLD_AVX512) || defined(KEYFOLD_AVX2)
#include <immintrin.h>
#endif

#ifdef __GNUC__
#define KEYFOLD_ALWAYS_INLINE inline __attribute__((always_inline))
#define KEYFOLD_NEVER_INLINE __attribute__((noinline))
// For a function around a hot loop: left to itself, the compiler keeps its lambdas out of line.
#define KEYFOLD_INLINE_CALLEES __attribute__((flatten))
#else
#define KEYFOLD_ALWAYS_INLINE inline
#define KEYFOLD_NEVER_INLINE
#define KEYFOLD_INLINE_CALLEES
#endif

namespace Keyfold::detail::cpu {

inline constexpr std::size_t cache_line = 64;

KEYFOLD_ALWAYS_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

/// Calls `body(i)` for each i below `count`, in order, four to a branch. It is for bodies of a few
/// instructions, whose loops compilers neither vectorise nor unroll.
template <class Body>
KEYFOLD_ALWAYS_INLINE void unrolled(std::size_t count, Body body) {
#if defined(__GNUC__) && !defined(__NVCC__)
#pragma GCC unroll 4
#endif
  for (std::size_t i = 0; i < count; ++i) body(i);
}

/// `x` itself, but the compiler cannot fuse the multiplication that made it with an addition.
template <class T>
KEYFOLD_ALWAYS_INLINE T rounded(T x) {
  if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
#if defined(KEYFOLD_COMPILING_CUDA) || defined(KEYFOLD_COMPILING_HIP) || !defined(__GNUC__)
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

}  // namespace Keyfold::detail::cpu
