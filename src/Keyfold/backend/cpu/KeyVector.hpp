#pragma once

// The keys in one register, with what a sorting network does to them:
//
//     load(from, count)              the lanes from `count` on, any number, get the largest Key
//     store(to)
//     order<Mirrored>(lower, upper)  lane by lane; or each lane against the other's opposite one,
//                                    which leaves the upper vector mirrored
//     order_lanes<Xor>()             lane i against lane i ^ Xor
//     run(body)                      calls `body`, compiled for these instructions
//
// No vector is passed by value, since the caller may be compiled without the instructions.

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace Keyfold::detail::cpu::inline KEYFOLD_INSTRUCTIONS {

/// A bit for each of `lanes` lanes that is above its partner, whose number differs by `xor_with`.
constexpr unsigned upper_lanes(int lanes, int xor_with) {
  unsigned upper = 0;
  for (int lane = 0; lane < lanes; ++lane) upper |= (lane ^ xor_with) < lane ? 1U << lane : 0;
  return upper;
}

/// The operand of a shuffle that gives word i of every four the word i ^ `xor_with`.
constexpr int shuffle_by(int xor_with) {
  return 0b11'10'01'00 ^ (xor_with * 0b01'01'01'01);
}

template <std::unsigned_integral Key>
struct PlainKeys {
  static constexpr int lanes = 1;
  Key key;

  void load(const Key* from, std::ptrdiff_t count) {
    key = count > 0 ? *from : std::numeric_limits<Key>::max();
  }
  void store(Key* to) const { *to = key; }

  template <bool Mirrored>
  static void order(PlainKeys& lower, PlainKeys& upper) {
    const Key smaller = std::min(lower.key, upper.key);
    upper.key ^= lower.key ^ smaller;  // given a minimum and a maximum, compilers branch
    lower.key = smaller;
  }

  template <class Body>
  KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES static void run(const Body& body) {
    body();
  }
};

#if defined(KEYFOLD_AVX512)

template <std::unsigned_integral Key>
class VectorKeys {
 public:
  static constexpr int lanes = 64 / sizeof(Key);

  void load(const Key* from, std::ptrdiff_t count) {
    const auto valid = std::clamp<std::ptrdiff_t>(count, 0, lanes) * words;
    const auto mask = static_cast<__mmask16>(_bzhi_u32(~0U, static_cast<unsigned>(valid)));
    keys_ = _mm512_mask_loadu_epi32(_mm512_set1_epi32(-1), mask, from);
  }
  void store(Key* to) const { _mm512_storeu_si512(to, keys_); }

  template <bool Mirrored>
  static void order(VectorKeys& lower, VectorKeys& upper) {
    const __m512i other = Mirrored ? upper.template swapped<lanes - 1>() : upper.keys_;
    upper.keys_ = larger(other, (1U << lanes) - 1, lower.keys_, other);
    lower.keys_ = smaller(lower.keys_, other);
  }

  template <int Xor>
  void order_lanes() {
    constexpr unsigned upper = upper_lanes(lanes, Xor);
    const __m512i other = swapped<Xor>();
    keys_ = larger(smaller(keys_, other), upper, keys_, other);
  }

  template <class Body>
  static void run(const Body& body) {
    PlainKeys<Key>::run(body);
  }

 private:
  static constexpr int words = sizeof(Key) / 4;

  template <int Xor>
  [[nodiscard]] __m512i swapped() const {
    constexpr int x = Xor * words;
    if constexpr (x < 4) {
      constexpr auto pattern = static_cast<_MM_PERM_ENUM>(shuffle_by(x));
      return _mm512_shuffle_epi32(keys_, pattern);
    } else {
      const __m512i numbers =
          _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
      return _mm512_permutexvar_epi32(_mm512_xor_si512(_mm512_set1_epi32(x), numbers), keys_);
    }
  }

  static __m512i smaller(__m512i x, __m512i y) {
    return words == 1 ? _mm512_min_epu32(x, y) : _mm512_min_epu64(x, y);
  }

  /// `rest` in the lanes outside `mask`.
  static __m512i larger(__m512i rest, unsigned mask, __m512i x, __m512i y) {
    return words == 1 ? _mm512_mask_max_epu32(rest, static_cast<__mmask16>(mask), x, y)
                      : _mm512_mask_max_epu64(rest, static_cast<__mmask8>(mask), x, y);
  }

  __m512i keys_;
};

#elif defined(KEYFOLD_AVX2) || defined(KEYFOLD_AVX2_AT_RUN_TIME)

template <std::unsigned_integral Key>
class VectorKeys {
 public:
  static constexpr int lanes = 32 / sizeof(Key);

  KEYFOLD_WITH_AVX2 void load(const Key* from, std::ptrdiff_t count) {
    const int last = (static_cast<int>(std::clamp<std::ptrdiff_t>(count, 0, lanes)) * words) - 1;
    keys_ = biased(_mm256_or_si256(_mm256_cmpgt_epi32(numbers(), _mm256_set1_epi32(last)),
                                   _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))));
  }
  KEYFOLD_WITH_AVX2 void store(Key* to) const {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), biased(keys_));
  }

  template <bool Mirrored>
  KEYFOLD_WITH_AVX2 static void order(VectorKeys& lower, VectorKeys& upper) {
    if constexpr (Mirrored) upper.keys_ = upper.template swapped<lanes - 1>();
    const __m256i x = lower.keys_;
    const __m256i y = upper.keys_;
    if constexpr (words == 1) {
      lower.keys_ = _mm256_min_epu32(x, y);
      upper.keys_ = _mm256_max_epu32(x, y);
    } else {
      const __m256i change = _mm256_and_si256(_mm256_cmpgt_epi64(x, y), _mm256_xor_si256(x, y));
      lower.keys_ = _mm256_xor_si256(x, change);
      upper.keys_ = _mm256_xor_si256(y, change);
    }
  }

  template <int Xor>
  KEYFOLD_WITH_AVX2 void order_lanes() {
    constexpr unsigned upper_words = upper_lanes(8, Xor * words);
    VectorKeys other;
    other.keys_ = swapped<Xor>();
    order<false>(*this, other);
    keys_ = _mm256_blend_epi32(keys_, other.keys_, upper_words);
  }

  template <class Body>
  KEYFOLD_WITH_AVX2 KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES static void run(const Body& body) {
    body();
  }

 private:
  static constexpr int words = sizeof(Key) / 4;

  KEYFOLD_WITH_AVX2 static __m256i numbers() { return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7); }

  /// AVX2 compares 64-bit numbers only as signed ones.
  KEYFOLD_WITH_AVX2 static __m256i biased(__m256i keys) {
    return words == 1 ? keys
                      : _mm256_xor_si256(
                            keys, _mm256_set1_epi64x(std::numeric_limits<std::int64_t>::min()));
  }

  template <int Xor>
  [[nodiscard]] KEYFOLD_WITH_AVX2 __m256i swapped() const {
    constexpr int x = Xor * words;
    if constexpr (x < 4) {
      constexpr int pattern = shuffle_by(x);
      return _mm256_shuffle_epi32(keys_, pattern);
    } else {
      return _mm256_permutevar8x32_epi32(keys_, _mm256_xor_si256(_mm256_set1_epi32(x), numbers()));
    }
  }

  alignas(32) __m256i keys_;
};

#else

template <class Key>
using VectorKeys = PlainKeys<Key>;

#endif

/// Whether this processor can run VectorKeys.
inline bool has_vector_keys() {
#ifdef KEYFOLD_AVX2_AT_RUN_TIME
  return __builtin_cpu_supports("avx2");
#else
  return true;
#endif
}

}  // namespace Keyfold::detail::cpu::inline KEYFOLD_INSTRUCTIONS
