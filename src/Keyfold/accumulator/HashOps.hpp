#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

namespace Keyfold {

/// A 32- or 64-bit integer, signed or not.
template <class T>
concept AccumulatorKey = std::integral<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// A stateless functor that gives a key's first slot: `HashOp{}(key, capacity)`, in
/// [0, capacity). It may also have `static int capacity_for(int)`, to round a capacity up, and
/// `static int stride(key, capacity)`, the distance between the key's slots, which is at most the
/// capacity and coprime to it. Without, the stride is 1.
template <class HashOp, class Key>
concept HashOpFor = std::default_initializable<HashOp> && requires(HashOp hash, Key key) {
  { hash(key, 1) } -> std::integral;
};

namespace detail {

/// The fractional part of key times the golden ratio, in 32 bits. Its top bits depend on every
/// bit of the key, and keys at a constant stride spread evenly over them.
template <AccumulatorKey Key>
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint32_t golden_fraction(Key key) {
  if constexpr (sizeof(Key) == 4) {
    return static_cast<std::uint32_t>(key) * 0x9E3779B9U;
  } else {
    // Unfolded, keys that differ only in their high half would meet half the multiplier.
    const auto bits = static_cast<std::uint64_t>(key);
    return static_cast<std::uint32_t>(((bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15U) >> 32);
  }
}

}  // namespace detail

/// For tables whose capacity is a power of two: the slot is the top bits of the mixed key.
struct Pow2Mask {
  KOKKOS_FUNCTION static constexpr int capacity_for(int keys) {
    return keys <= 0 ? 0 : static_cast<int>(Kokkos::bit_ceil(static_cast<unsigned>(keys)));
  }

  template <AccumulatorKey Key>
  KOKKOS_FORCEINLINE_FUNCTION int operator()(Key key, int capacity) const {
    // Two shifts, since one by 32, for a capacity of 1, is undefined.
    const int spare =
        Kokkos::Experimental::countl_zero_builtin(static_cast<unsigned>(capacity) | 1U);
    return static_cast<int>((detail::golden_fraction(key) >> 1) >> spare);
  }

  /// Keys that collide part ways, which halves the longest path among a GPU's lanes.
  template <AccumulatorKey Key>
  KOKKOS_FORCEINLINE_FUNCTION static int stride(Key key, int capacity) {
    const std::uint32_t last = (capacity & (capacity - 1)) == 0 ? capacity - 1 : 0;
    return static_cast<int>(((detail::golden_fraction(key) >> 8) & last) | 1U);
  }
};

/// For tables of any capacity: the mixed key modulo 1, scaled to the capacity. No division.
struct Modulo {
  template <AccumulatorKey Key>
  KOKKOS_FORCEINLINE_FUNCTION int operator()(Key key, int capacity) const {
    const std::uint64_t fraction = detail::golden_fraction(key);
    return static_cast<int>((fraction * static_cast<std::uint32_t>(capacity)) >> 32);
  }
};

}  // namespace Keyfold
