#pragma once

// A tile is eight neighbouring items of a dense array, and a mask says which of them a sparse row
// has. AVX-512 spreads the row's packed items over the tile in one instruction.

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::cpu {

inline constexpr std::size_t tile_items = 8;

template <class T>
concept TileItem = std::same_as<T, float> || std::same_as<T, double>;

inline namespace KEYFOLD_INSTRUCTIONS {

/// Whether there is a SumVector of each TileItem. Item by item, it would gain nothing.
#ifdef KEYFOLD_AVX512
inline constexpr bool has_tile_vectors = true;
#else
inline constexpr bool has_tile_vectors = false;
#endif

/// A tile in a register:
///
///     SumVector()                zeros
///     SumVector(items)
///     add(mask, factor, packed)  adds `factor` times each of the `packed` items, rounded first, to
///                                the items in `mask`, and zero to the others
///     store(items)               which a load can follow at once
///     store(items, count)        only the first `count`
template <class T>
class SumVector;

#ifdef KEYFOLD_AVX512

// An expansion keeps the other lanes, since on Zen one that zeroes them waits for the one before.
// The empty assembly does what rounded() does.

template <>
class SumVector<double> {
 public:
  SumVector() = default;
  explicit SumVector(const double* items) : items_(_mm512_loadu_pd(items)) {}

  void add(std::uint8_t mask, double factor, const double* packed) {
    const __m512d factors = _mm512_set1_pd(factor);
    __m512d terms =
        _mm512_maskz_mul_pd(mask, factors, _mm512_mask_expandloadu_pd(factors, mask, packed));
    asm("" : "+v"(terms));
    items_ += terms;
  }
  void store(double* items) const { _mm512_storeu_pd(items, items_); }
  void store(double* items, unsigned count) const {
    _mm512_mask_storeu_pd(items, static_cast<__mmask8>(_bzhi_u32(~0U, count)), items_);
  }

 private:
  __m512d items_{};
};

template <>
class SumVector<float> {
 public:
  SumVector() = default;
  explicit SumVector(const float* items) : items_(_mm256_loadu_ps(items)) {}

  void add(std::uint8_t mask, float factor, const float* packed) {
    const __m256 factors = _mm256_set1_ps(factor);
    __m256 terms =
        _mm256_maskz_mul_ps(mask, factors, _mm256_mask_expandloadu_ps(factors, mask, packed));
    asm("" : "+v"(terms));
    items_ += terms;
  }
  void store(float* items) const { _mm256_storeu_ps(items, items_); }
  void store(float* items, unsigned count) const {
    _mm256_mask_storeu_ps(items, static_cast<__mmask8>(_bzhi_u32(~0U, count)), items_);
  }

 private:
  __m256 items_{};
};

#endif

}  // namespace KEYFOLD_INSTRUCTIONS
}  // namespace Keyfold::detail::cpu
