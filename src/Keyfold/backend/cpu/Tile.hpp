#pragma once

// A tile is eight neighbouring items of a dense array, and a mask says which of them a sparse row
// has. AVX-512 spreads the row's packed items over the tile in one instruction.

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::cpu {

inline constexpr std::size_t tile_items = 8;

/// Whether there is an add_to_tile for T. Item by item, it would gain nothing.
template <class T>
inline constexpr bool has_tile_vectors =
#ifdef KEYFOLD_AVX512
    std::same_as<T, float> || std::same_as<T, double>;
#else
    false;
#endif

/// Adds `factor` times each of the `packed` items, rounded first, to the tile's items in `mask`,
/// and zero to the others.
template <class T>
void add_to_tile(T* tile, std::uint8_t mask, T factor, const T* packed);

#ifdef KEYFOLD_AVX512

// The expansion keeps the other lanes, since on Zen one that zeroes them waits for the one before.
// The store has no mask, or the next load of the tile would wait for it to reach the cache.
template <class T>
KEYFOLD_ALWAYS_INLINE void add_to_tile(T* tile, std::uint8_t mask, T factor, const T* packed) {
  if constexpr (std::same_as<T, double>) {
    const __m512d factors = _mm512_set1_pd(factor);
    __m512d terms =
        _mm512_maskz_mul_pd(mask, factors, _mm512_mask_expandloadu_pd(factors, mask, packed));
    asm("" : "+v"(terms));  // as rounded() does
    _mm512_storeu_pd(tile, _mm512_loadu_pd(tile) + terms);
  } else {
    const __m256 factors = _mm256_set1_ps(factor);
    __m256 terms =
        _mm256_maskz_mul_ps(mask, factors, _mm256_mask_expandloadu_ps(factors, mask, packed));
    asm("" : "+v"(terms));
    _mm256_storeu_ps(tile, _mm256_loadu_ps(tile) + terms);
  }
}

#endif

}  // namespace Keyfold::detail::cpu
