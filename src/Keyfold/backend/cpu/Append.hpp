#pragma once

// Copies of short arrays to the end of a buffer. Up to `append_step` items take the same
// instructions whatever their number, so that there is no branch to mispredict. In return, up to
// that many items past the end of the copy are overwritten. Nothing past the source is read.

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::cpu {

inline constexpr std::size_t append_step = 16;

#if defined(KEYFOLD_AVX512)

inline constexpr std::size_t vector_bytes = 64;

/// A vector of the items from `first` on, of the `count` at `from`. Missing items are zero.
template <class T>
KEYFOLD_ALWAYS_INLINE __m512i load_some(const T* from, std::size_t first, std::size_t count) {
  const auto lanes = _bzhi_u32(~0U, static_cast<unsigned>(count)) >> first;
  if constexpr (sizeof(T) == 4) {
    return _mm512_maskz_loadu_epi32(static_cast<__mmask16>(lanes), from + first);
  } else {
    return _mm512_maskz_loadu_epi64(static_cast<__mmask8>(lanes), from + first);
  }
}

KEYFOLD_ALWAYS_INLINE void store(void* to, __m512i items) {
  _mm512_storeu_si512(to, items);
}

KEYFOLD_ALWAYS_INLINE __m512i scale(float factor, __m512i items) {
  return _mm512_castps_si512(_mm512_mul_ps(_mm512_set1_ps(factor), _mm512_castsi512_ps(items)));
}

KEYFOLD_ALWAYS_INLINE __m512i scale(double factor, __m512i items) {
  return _mm512_castpd_si512(_mm512_mul_pd(_mm512_set1_pd(factor), _mm512_castsi512_pd(items)));
}

#elif defined(KEYFOLD_AVX2)

inline constexpr std::size_t vector_bytes = 32;

template <class T>
KEYFOLD_ALWAYS_INLINE __m256i load_some(const T* from, std::size_t first, std::size_t count) {
  constexpr int words = sizeof(T) / 4;
  const __m256i lanes =
      _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count) * words),
                         _mm256_add_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                                          _mm256_set1_epi32(static_cast<int>(first) * words)));
  return _mm256_maskload_epi32(reinterpret_cast<const int*>(from + first), lanes);
}

KEYFOLD_ALWAYS_INLINE void store(void* to, __m256i items) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), items);
}

KEYFOLD_ALWAYS_INLINE __m256i scale(float factor, __m256i items) {
  return _mm256_castps_si256(_mm256_mul_ps(_mm256_set1_ps(factor), _mm256_castsi256_ps(items)));
}

KEYFOLD_ALWAYS_INLINE __m256i scale(double factor, __m256i items) {
  return _mm256_castpd_si256(_mm256_mul_pd(_mm256_set1_pd(factor), _mm256_castsi256_pd(items)));
}

#endif

/// Appends `count` items, each times `factor` if there is one.
template <class T, std::same_as<T>... Factor>
KEYFOLD_ALWAYS_INLINE void append(T* to, const T* from, std::size_t count, Factor... factor) {
#if defined(KEYFOLD_AVX512) || defined(KEYFOLD_AVX2)
  if constexpr ((sizeof(T) == 4 || sizeof(T) == 8) &&
                (std::floating_point<T> || (std::integral<T> && sizeof...(Factor) == 0))) {
    const auto step = [&](std::size_t items) {
      for (std::size_t first = 0; first < append_step; first += vector_bytes / sizeof(T)) {
        auto vector = load_some(from, first, items);
        ((vector = scale(factor, vector)), ...);
        store(to + first, vector);
      }
    };
    for (; count > append_step; count -= append_step, from += append_step, to += append_step) {
      step(append_step);
    }
    step(count);
  } else
#endif
  {
    for (std::size_t i = 0; i < count; ++i) to[i] = (factor * ... * from[i]);
  }
}

}  // namespace Keyfold::detail::cpu
