#pragma once

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <bit>
#include <utility>

// Eight 32-bit keys that one thread searches with no branch. It then stores all eight again: a
// store whose address waits for the search would hold up the next key's load.

namespace Keyfold::detail::cpu {

/// It depends on the processor but not on the compiler's flags, since it decides where keys lie.
#ifdef __x86_64__
inline constexpr int bucket_size = 8;
#else
inline constexpr int bucket_size = 1;
#endif

inline namespace KEYFOLD_INSTRUCTIONS {

/// Puts `key` in the first place that holds it or `empty`, and returns that place: one past the
/// bucket if it is full of other keys.
KEYFOLD_ALWAYS_INLINE unsigned claim_in_bucket(int* keys, int key, int empty, int& is_new) {
#if defined(KEYFOLD_AVX512) || defined(KEYFOLD_AVX2)
  const __m256i old = _mm256_loadu_si256(reinterpret_cast<__m256i*>(keys));
  const __m256i found = _mm256_cmpeq_epi32(old, _mm256_set1_epi32(key));
  const __m256i ends = _mm256_or_si256(found, _mm256_cmpeq_epi32(old, _mm256_set1_epi32(empty)));
  const int place = std::countr_zero<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(ends)));
  const __m256i here =
      _mm256_cmpeq_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(place));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(keys),
                      _mm256_blendv_epi8(old, _mm256_set1_epi32(key), here));
  is_new = _mm256_testz_si256(found, found);
  return place;
#elif defined(KEYFOLD_SSE2)
  auto* halves = reinterpret_cast<__m128i*>(keys);
  const __m128i low = _mm_loadu_si128(halves);
  const __m128i high = _mm_loadu_si128(halves + 1);
  const auto bytes_equal = [&](int value) -> unsigned {
    const __m128i all = _mm_set1_epi32(value);
    return _mm_movemask_epi8(
        _mm_packs_epi32(_mm_cmpeq_epi32(low, all), _mm_cmpeq_epi32(high, all)));
  };
  const unsigned free = bytes_equal(empty);
  const unsigned found = bytes_equal(key);
  const int place = std::countr_zero(free | found) / 2;
  const __m128i change = _mm_set1_epi32(found == 0 ? key ^ empty : 0);
  const auto store = [&](__m128i* to, __m128i old, __m128i places) {
    const __m128i here = _mm_cmpeq_epi32(places, _mm_set1_epi32(place));
    _mm_storeu_si128(to, _mm_xor_si128(old, _mm_and_si128(here, change)));
  };
  store(halves, low, _mm_setr_epi32(0, 1, 2, 3));
  store(halves + 1, high, _mm_setr_epi32(4, 5, 6, 7));
  is_new = found == 0 ? 1 : 0;
  return place;
#else
  for (int place = 0; place < bucket_size; ++place) {
    if (keys[place] == key || keys[place] == empty) {
      is_new = std::exchange(keys[place], key) == empty ? 1 : 0;
      return place;
    }
  }
  return bucket_size;
#endif
}

}  // namespace KEYFOLD_INSTRUCTIONS
}  // namespace Keyfold::detail::cpu
