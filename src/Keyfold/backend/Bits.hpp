#pragma once

#include <Keyfold/backend/Compiler.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

namespace Keyfold::detail {

template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION int popcount(Word word) {
  return Kokkos::Experimental::popcount_builtin(word);
}

/// The position of the lowest set bit, of which there must be one.
template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION int lowest_bit(Word word) {
  return Kokkos::Experimental::countr_zero_builtin(word);
}

/// The word with bit `position` set, or with none if there is no such bit.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t bit_or_none(std::uint32_t position) {
#ifdef KEYFOLD_COMPILING_CUDA
  return __funnelshift_lc(0, 1, position);
#else
  return position < 32 ? 1U << position : 0;
#endif
}

/// How many bits of `word` below `position` are set.
template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION int popcount_below(Word word, int position) {
  return popcount(static_cast<Word>(word & ((Word{1} << position) - 1)));
}

/// The position of the set bit that has `n` set bits below it, among the lowest `Width` bits.
template <int Width>
KOKKOS_FORCEINLINE_FUNCTION int nth_bit(std::uint32_t word, int n) {
  int position = 0;
  KEYFOLD_UNROLL
  for (int step = Width / 2; step > 0; step /= 2) {
    position += popcount_below(word, position + step) <= n ? step : 0;
  }
  return position;
}

/// The least power of two from `count` on, which is at least 2.
KOKKOS_FORCEINLINE_FUNCTION constexpr int power_of_two_from(int count) {
  if (__builtin_is_constant_evaluated()) return static_cast<int>(Kokkos::bit_ceil<unsigned>(count));
  return 1 << Kokkos::Experimental::bit_width_builtin<unsigned>(count - 1);
}

template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T divide_up(T count, std::type_identity_t<T> unit) {
  return (count / unit) + (count % unit != 0 ? 1 : 0);
}

template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T round_up(T count, std::type_identity_t<T> unit) {
  return divide_up(count, unit) * unit;
}

}  // namespace Keyfold::detail
