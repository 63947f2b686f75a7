#pragma once

#include <Keyfold/backend/Compiler.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

// The vector instructions that the user's compiler flags allow. Each file of this folder also has
// a plain C++ path, which KEYFOLD_NO_VECTORS selects.
#if !defined(KEYFOLD_COMPILING_CUDA) && !defined(KEYFOLD_COMPILING_HIP) && \
    !defined(KEYFOLD_NO_VECTORS)
#if defined(__AVX512F__) && defined(__AVX512BW__) && defined(__AVX512DQ__) && \
    defined(__AVX512VL__) && defined(__BMI2__)
#define KEYFOLD_AVX512
#elif defined(__AVX2__)
#define KEYFOLD_AVX2
#elif defined(__SSE2__) && defined(__x86_64__)
#define KEYFOLD_SSE2
#endif
#if defined(__GNUC__) && !defined(__NVCC__)
#define KEYFOLD_VECTOR_TYPES
#endif
// Sorting gains most from vectors, so a build with no -march still asks the processor for AVX2.
#if defined(KEYFOLD_SSE2) && defined(KEYFOLD_VECTOR_TYPES) && !defined(__HIP__)
#define KEYFOLD_AVX2_AT_RUN_TIME
#endif
#endif

// A program may link files that were compiled with different flags, and the linker keeps one copy
// of each function. So code that differs is in a namespace named for its instructions, and whatever
// calls it must do the same to memory with any of them.
#if defined(KEYFOLD_AVX512)
#define KEYFOLD_INSTRUCTIONS avx512
#elif defined(KEYFOLD_AVX2)
#define KEYFOLD_INSTRUCTIONS avx2
#elif defined(KEYFOLD_AVX2_AT_RUN_TIME)
#define KEYFOLD_INSTRUCTIONS sse2_or_avx2
#elif defined(KEYFOLD_SSE2)
#define KEYFOLD_INSTRUCTIONS sse2
#else
#define KEYFOLD_INSTRUCTIONS portable
#endif

#ifdef KEYFOLD_AVX2_AT_RUN_TIME
#define KEYFOLD_WITH_AVX2 __attribute__((target("avx2")))
#else
#define KEYFOLD_WITH_AVX2
#endif

#if defined(KEYFOLD_AVX512) || defined(KEYFOLD_AVX2) || defined(KEYFOLD_AVX2_AT_RUN_TIME)
#include <immintrin.h>
#elif defined(KEYFOLD_SSE2)
#include <emmintrin.h>
#endif

// Forced inlining only slows the compilation of a build that is for finding faults.
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__NO_INLINE__) && \
    !defined(__SANITIZE_ADDRESS__)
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
inline constexpr std::size_t widest_vector_bytes = 64;

inline namespace KEYFOLD_INSTRUCTIONS {

#if defined(KEYFOLD_AVX512)
inline constexpr std::size_t vector_bytes = 64;
#elif defined(KEYFOLD_AVX2)
inline constexpr std::size_t vector_bytes = 32;
#else
inline constexpr std::size_t vector_bytes = 16;
#endif

}  // namespace KEYFOLD_INSTRUCTIONS

#ifdef KEYFOLD_VECTOR_TYPES
template <class T, std::size_t Bytes>
struct VectorOf {
  using type __attribute__((vector_size(Bytes))) = T;
};
#endif

KEYFOLD_ALWAYS_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

template <class T>
KEYFOLD_ALWAYS_INLINE void prefetch(const T* begin, const T* end) {
  const auto* bytes = reinterpret_cast<const std::byte*>(begin);
  for (std::size_t at = 0; at < (end - begin) * sizeof(T); at += cache_line) prefetch(bytes + at);
}

/// Prefetches the cache line after that of `address`, which need not be in its array.
KEYFOLD_ALWAYS_INLINE void prefetch_next_line(const void* address) {
  // NOLINTNEXTLINE(*-no-int-to-ptr)
  prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + cache_line));
}

/// The least and the largest of `count` items, one at least, in a loop that vectorises.
template <class T>
std::pair<T, T> bounds_of(const T* items, std::size_t count) {
  T least = items[0];
  T most = items[0];
  for (std::size_t i = 0; i < count; ++i) {
    least = items[i] < least ? items[i] : least;
    most = items[i] > most ? items[i] : most;
  }
  return {least, most};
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

}  // namespace Keyfold::detail::cpu
