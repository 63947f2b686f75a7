#pragma once

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace Keyfold::detail::cpu {

/// A byte that is 0 or 1. Unlike a bit it is set with no load, and unlike a char it aliases
/// nothing.
enum class Flag : std::uint8_t { lowered, raised };

/// Flags are read this many at a time.
inline constexpr std::size_t flag_step = 64;

/// Up to this many items past the end of a list are overwritten.
inline constexpr std::size_t list_overrun = 16;

inline namespace KEYFOLD_INSTRUCTIONS {

/// One bit for each of `flag_step` flags.
KEYFOLD_ALWAYS_INLINE std::uint64_t raised_flags(const Flag* flags) {
#if defined(KEYFOLD_AVX512)
  const __m512i bytes = _mm512_loadu_si512(flags);
  return _mm512_test_epi8_mask(bytes, bytes);
#elif defined(KEYFOLD_AVX2)
  const auto lowered = [](const Flag* from) -> std::uint64_t {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
    return static_cast<std::uint32_t>(
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256())));
  };
  return ~(lowered(flags) | (lowered(flags + 32) << 32));
#elif defined(KEYFOLD_SSE2)
  std::uint64_t lowered = 0;
  for (std::size_t first = 0; first < flag_step; first += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(flags + first));
    const auto bits = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()));
    lowered |= static_cast<std::uint64_t>(bits) << first;
  }
  return ~lowered;
#else
  // The multiplication moves the lowest bit of each of eight bytes into the top byte.
  constexpr std::uint64_t gather =
      std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
  std::uint64_t bits = 0;
  for (std::size_t first = 0; first < flag_step; first += 8) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, flags + first, sizeof(bytes));
    bits |= (bytes * gather) >> 56 << first;
  }
  return bits;
#endif
}

/// Appends to `list` the positions of the set `bits`, counted from `first`. Returns its new end.
KEYFOLD_ALWAYS_INLINE std::uint32_t* list_bits(std::uint64_t bits, std::uint32_t first,
                                               std::uint32_t* list) {
#if defined(KEYFOLD_AVX512) && defined(__AVX512VBMI2__)
  const __m512i numbers = _mm512_setr_epi64(
      0x0706050403020100, 0x0F0E0D0C0B0A0908, 0x1716151413121110, 0x1F1E1D1C1B1A1918,
      0x2726252423222120, 0x2F2E2D2C2B2A2928, 0x3736353433323130, 0x3F3E3D3C3B3A3938);
  __m512i bytes = _mm512_mask_compress_epi8(numbers, bits, numbers);
  std::uint32_t* const end = list + std::popcount(bits);
  do {
    const __m512i next =
        _mm512_maskz_cvtepu8_epi32(0xFFFF, _mm512_maskz_extracti32x4_epi32(15, bytes, 0));
    _mm512_storeu_si512(list, _mm512_add_epi32(next, _mm512_set1_epi32(static_cast<int>(first))));
    bytes = _mm512_maskz_alignr_epi32(0xFFFF, bytes, bytes, 4);
    list += 16;
  } while (list < end);
  return end;
#else
  // Four to a branch, with no test for the last bit: the top one stands in for those missing.
  constexpr std::uint64_t top = std::uint64_t{1} << 63;
  do {
    for (int step = 0; step < 4; ++step) {
      *list = first + std::countr_zero(bits | top);
      list += bits != 0 ? 1 : 0;
      bits &= bits - 1;
    }
  } while (bits != 0);
  return list;
#endif
}

}  // namespace KEYFOLD_INSTRUCTIONS

/// Flags in two levels, so that finding the raised ones does not read all the rest.
struct FlagSet {
  Flag* items;
  Flag* groups;  ///< one for every `flag_step` items

  KEYFOLD_ALWAYS_INLINE void raise(std::size_t item) const {
    items[item] = Flag::raised;
    groups[item / flag_step] = Flag::raised;
  }

  /// Lists the raised items, which are all below `bound`, in order, and lowers them. Returns the
  /// end of the list. `group_list` is working memory, with room for the groups that have any.
  /// Unless `Grouped`, only the items have been raised, and it reads them all.
  template <bool Grouped = true>
  std::uint32_t* take(std::size_t bound, std::uint32_t* list, std::uint32_t* group_list) const {
    std::uint32_t* end = group_list;
    if constexpr (Grouped) {
      for (std::size_t first = 0; first * flag_step < bound; first += flag_step) {
        if (raised_flags(groups + first) != 0) end = take_step(groups, first, end);
      }
    } else {
      for (std::size_t group = 0; group * flag_step < bound; ++group) {
        *end = static_cast<std::uint32_t>(group);
        end += raised_flags(items + (group * flag_step)) != 0;
      }
    }
    Flag* const flags = items;
    for (const std::uint32_t* group = group_list; group < end; ++group) {
      list = take_step(flags, *group * flag_step, list);
    }
    return list;
  }

 private:
  KEYFOLD_ALWAYS_INLINE static std::uint32_t* take_step(Flag* flags, std::uint32_t first,
                                                        std::uint32_t* list) {
    const std::uint64_t raised = raised_flags(flags + first);
    std::memset(flags + first, 0, flag_step);
    return list_bits(raised, first, list);
  }
};

}  // namespace Keyfold::detail::cpu
