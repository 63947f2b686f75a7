#pragma once

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace Keyfold::detail::cpu {

/// The keys in one register, with what a sorting network does to them. In plain C++ it is one key.
template <std::unsigned_integral Key>
struct KeyVector {
  static constexpr int lanes = 1;
  Key keys;

  /// The lanes from `count` on, which may be any number, get the largest Key.
  static KeyVector load(const Key* from, std::ptrdiff_t count) {
    return {count > 0 ? *from : std::numeric_limits<Key>::max()};
  }
  void store(Key* to) const { *to = keys; }

  /// Lane i gets the key of lane i ^ Xor.
  template <int Xor>
  [[nodiscard]] KeyVector swapped() const {
    return *this;
  }

  /// In each lane, the smaller key; in the lanes whose bit of `Larger` is set, the larger.
  template <unsigned Larger>
  static KeyVector pick(KeyVector x, KeyVector y) {
    const Key smaller = std::min(x.keys, y.keys);
    // Given a minimum and a maximum, compilers branch.
    return {Larger == 0 ? smaller : static_cast<Key>(x.keys ^ y.keys ^ smaller)};
  }
};

#if defined(KEYFOLD_AVX512)

// The masked intrinsics stand in for the plain ones, about which GCC 12 warns wrongly.
template <std::unsigned_integral Key>
  requires(sizeof(Key) == 4 || sizeof(Key) == 8)
struct KeyVector<Key> {
  static constexpr int lanes = 64 / sizeof(Key);
  __m512i keys;

  static KeyVector load(const Key* from, std::ptrdiff_t count) {
    const auto valid = std::clamp<std::ptrdiff_t>(count, 0, lanes) * words;
    const auto mask = static_cast<__mmask16>(_bzhi_u32(~0U, static_cast<unsigned>(valid)));
    return {_mm512_mask_loadu_epi32(_mm512_set1_epi32(-1), mask, from)};
  }
  void store(Key* to) const { _mm512_storeu_si512(to, keys); }

  template <int Xor>
  [[nodiscard]] KeyVector swapped() const {
    constexpr int x = Xor * words;
    if constexpr (x == 0) {
      return *this;
    } else if constexpr (x < 4) {
      constexpr auto order = static_cast<_MM_PERM_ENUM>(0b11'10'01'00 ^ (x * 0b01'01'01'01));
      return {_mm512_maskz_shuffle_epi32(0xFFFF, keys, order)};
    } else {
      const __m512i order =
          _mm512_xor_si512(_mm512_set1_epi32(x),
                           _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
      return {_mm512_maskz_permutexvar_epi32(0xFFFF, order, keys)};
    }
  }

  template <unsigned Larger>
  static KeyVector pick(KeyVector x, KeyVector y) {
    constexpr bool all_larger = std::popcount(Larger) == lanes;
    if constexpr (words == 1) {
      const __m512i rest = all_larger ? x.keys : _mm512_maskz_min_epu32(0xFFFF, x.keys, y.keys);
      return {Larger == 0 ? rest : _mm512_mask_max_epu32(rest, Larger, x.keys, y.keys)};
    } else {
      const __m512i rest = all_larger ? x.keys : _mm512_maskz_min_epu64(0xFF, x.keys, y.keys);
      return {Larger == 0 ? rest : _mm512_mask_max_epu64(rest, Larger, x.keys, y.keys)};
    }
  }

 private:
  static constexpr int words = sizeof(Key) / 4;
};

#elif defined(KEYFOLD_AVX2)

// AVX2 has no minimum of 64-bit numbers, so those stay with plain C++.
template <>
struct KeyVector<std::uint32_t> {
  static constexpr int lanes = 8;
  __m256i keys;

  static KeyVector load(const std::uint32_t* from, std::ptrdiff_t count) {
    const auto last = static_cast<int>(std::clamp<std::ptrdiff_t>(count, 0, lanes)) - 1;
    return {_mm256_or_si256(_mm256_cmpgt_epi32(numbers(), _mm256_set1_epi32(last)),
                            _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)))};
  }
  void store(std::uint32_t* to) const { _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), keys); }

  template <int Xor>
  [[nodiscard]] KeyVector swapped() const {
    if constexpr (Xor == 0) {
      return *this;
    } else if constexpr (Xor < 4) {
      return {_mm256_shuffle_epi32(keys, 0b11'10'01'00 ^ (Xor * 0b01'01'01'01))};
    } else {
      return {
          _mm256_permutevar8x32_epi32(keys, _mm256_xor_si256(_mm256_set1_epi32(Xor), numbers()))};
    }
  }

  template <unsigned Larger>
  static KeyVector pick(KeyVector x, KeyVector y) {
    const __m256i smaller = _mm256_min_epu32(x.keys, y.keys);
    const __m256i larger = _mm256_max_epu32(x.keys, y.keys);
    if constexpr (Larger == 0 || Larger == 0xFF) {
      return {Larger == 0 ? smaller : larger};
    } else {
      return {_mm256_blend_epi32(smaller, larger, Larger)};
    }
  }

 private:
  static __m256i numbers() { return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7); }
};

#endif

}  // namespace Keyfold::detail::cpu
