#pragma once

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::cpu {

/// Item `from` of one list belongs at place `to` of another.
struct Move {
  std::uint16_t from;
  std::uint16_t to;
};

/// Keys are read, and moves written, in whole steps of up to this many.
inline constexpr std::size_t rank_step = 16;

inline namespace KEYFOLD_INSTRUCTIONS {

#if defined(KEYFOLD_AVX512) && defined(__AVX512VPOPCNTDQ__)
#define KEYFOLD_RANK_VECTORS

/// The low 32 bits of a step of keys, after a shift to the right.
template <class Key>
KEYFOLD_ALWAYS_INLINE __m512i low_words(const Key* keys, unsigned shift) {
  if constexpr (sizeof(Key) == 4) {
    return _mm512_maskz_srli_epi32(0xFFFF, _mm512_loadu_si512(keys), shift);
  } else {
    const __m512i even =
        _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    return _mm512_permutex2var_epi32(
        _mm512_maskz_srli_epi64(0xFF, _mm512_loadu_si512(keys), shift), even,
        _mm512_maskz_srli_epi64(0xFF, _mm512_loadu_si512(keys + 8), shift));
  }
}
#endif

/// Each of `count` sorted keys holds a column above a number of `bits` bits. Writes the distinct
/// columns plus `low` to `columns`, which may be `keys`, and returns how many there are. Each key
/// gives a Move from its number to its column's rank, counted from `first`.
template <class Key, class Column>
KEYFOLD_ALWAYS_INLINE std::size_t rank_keys(const Key* keys, std::size_t count, unsigned bits,
                                            Column low, Column* columns, Move first, Move* moves) {
  const std::uint32_t number_mask = (1U << bits) - 1;
  std::size_t distinct = 0;
#ifdef KEYFOLD_RANK_VECTORS
  if constexpr (sizeof(Column) == 4) {
    const auto all = [](auto word) { return _mm512_set1_epi32(static_cast<int>(word)); };
    const auto lanes = [](std::size_t many) {
      return static_cast<__mmask16>(_bzhi_u32(~0U, std::min(many, rank_step)));
    };
    const __m512i up_to_lane = _mm512_setr_epi32(1, 3, 7, 15, 31, 63, 127, 255, 511, 1023, 2047,
                                                 4095, 8191, 16383, 32767, 65535);
    __m512i before = all(~(keys[0] >> bits));
    for (std::size_t i = 0; i < count; i += rank_step) {
      const __m512i key = low_words(keys + i, 0);
      const __m512i column = low_words(keys + i, bits);
      const __mmask16 is_new = _mm512_mask_cmpneq_epi32_mask(
          lanes(count - i), column, _mm512_maskz_alignr_epi32(0xFFFF, column, before, 15));
      const __m512i rank = _mm512_popcnt_epi32(up_to_lane & all(is_new));
      const __m512i move = (key & all(number_mask)) | _mm512_maskz_slli_epi32(0xFFFF, rank, 16);
      const auto origin = first.from + ((first.to + distinct - 1) << 16U);
      _mm512_storeu_si512(moves + i, _mm512_add_epi32(move, all(origin)));
      const auto found = static_cast<std::size_t>(std::popcount(is_new));
      _mm512_mask_storeu_epi32(
          columns + distinct, lanes(found),
          _mm512_add_epi32(_mm512_mask_compress_epi32(column, is_new, column), all(low)));
      distinct += found;
      before = column;
    }
    return distinct;
  }
#endif
  Key before = keys[0] >> bits;
  for (std::size_t i = 0; i < count; ++i) {
    const Key key = keys[i];
    distinct += before < key >> bits;
    before = key >> bits;
    columns[distinct] = low + static_cast<Column>(before);
    moves[i] = {static_cast<std::uint16_t>(first.from + (key & number_mask)),
                static_cast<std::uint16_t>(first.to + distinct)};
  }
  return distinct + 1;
}

}  // namespace KEYFOLD_INSTRUCTIONS
}  // namespace Keyfold::detail::cpu
