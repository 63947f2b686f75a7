#pragma once

#include <Keyfold/backend/Bits.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace Keyfold {

/// A 32- or 64-bit integer, signed or not.
template <class T>
concept AccumulatorKey = std::integral<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// A functor with an identity: it has a hash's signature where keys and values are integers.
template <class T, class Value>
concept MergeRuleLike = requires { T::template identity<Value>(); };

/// A functor that the compiler can see to answer something other than 0 for a capacity of 1.
template <class HashOp, class Key>
concept LeavesTheTable = requires {
  typename std::bool_constant<(HashOp{}(Key{0}, 1) != 0 || HashOp{}(Key{2}, 1) != 0)>;
  requires(HashOp{}(Key{0}, 1) != 0 || HashOp{}(Key{2}, 1) != 0);
};

/// A stateless functor that gives a key's first slot: `HashOp{}(key, capacity)`, in
/// [0, capacity). It may also have `static int capacity_for(int)`, to round a capacity up, and
/// `static int stride(key, capacity)`, the distance between the key's slots, which is at most the
/// capacity. Without, the later slots are scattered over the table.
template <class HashOp, class Key>
concept HashOpFor = std::default_initializable<HashOp> && !MergeRuleLike<HashOp, Key> &&
                    requires(HashOp hash, Key key) {
                      { hash(key, 1) } -> std::integral;
                    } && !LeavesTheTable<HashOp, Key>;

namespace detail {

/// A 64-bit key times the golden ratio, modulo 1. No two keys have the same.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint64_t wide_golden_fraction(std::uint64_t key) {
  // Unfolded, keys that differ only in their high half would meet half the multiplier.
  return (key ^ (key >> 32)) * 0x9E3779B97F4A7C15U;
}

/// The fractional part of key times the golden ratio, in 32 bits. Its top bits depend on every
/// bit of the key, and keys at most strides spread evenly over them.
template <AccumulatorKey Key>
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint32_t golden_fraction(Key key) {
  if constexpr (sizeof(Key) == 4) {
    return static_cast<std::uint32_t>(key) * 0x9E3779B9U;
  } else {
    return static_cast<std::uint32_t>(wide_golden_fraction(key) >> 32);
  }
}

/// The slot that lies `fraction` of the way through a table.
KOKKOS_FORCEINLINE_FUNCTION int slot_at(std::uint32_t fraction, int capacity) {
  return static_cast<int>((std::uint64_t{fraction} * static_cast<std::uint32_t>(capacity)) >> 32);
}

}  // namespace detail

/// A hash that suits any capacity. It multiplies the key by the golden ratio, and scales the
/// fractional part to the capacity, with no division.
struct Modulo {
  /// The first slot to try for `key`, from 0 up to but not including `capacity`.
  template <AccumulatorKey Key>
  KOKKOS_FORCEINLINE_FUNCTION int operator()(Key key, int capacity) const {
    return detail::slot_at(detail::golden_fraction(key), capacity);
  }
};

/// Modulo's hash, with the capacity of a table in scratch memory rounded up to a power of two. The
/// slot is then the top bits of the mixed key.
struct Pow2Mask : Modulo {
  /// The least power of two that is at least `keys`, or 0 for no keys.
  KOKKOS_FUNCTION static constexpr int capacity_for(int keys) {
    return keys <= 1 ? keys : detail::power_of_two_from(keys);
  }
};

}  // namespace Keyfold
