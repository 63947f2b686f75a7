#pragma once

#include <Keyfold/accumulator/HashOps.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace Keyfold::detail {

/// The bytes of a T, as the widest integers that divide them. Built from these, a word stays in
/// registers; a memcpy of six bytes goes through the stack.
template <class T>
struct KeyPieces {
  using Piece =
      std::conditional_t<sizeof(T) % 4 == 0,
                         std::conditional_t<sizeof(T) % 8 == 0, std::uint64_t, std::uint32_t>,
                         std::conditional_t<sizeof(T) % 2 == 0, std::uint16_t, std::uint8_t>>;
  static constexpr int count = sizeof(T) / sizeof(Piece);  // NOLINT(*-sizeof-expression)
  static constexpr int width = 8 * sizeof(Piece);

  Piece items[count];
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION KeyPieces<T> pieces_of(const T& value) {
  KeyPieces<T> pieces;
  __builtin_memcpy(&pieces, __builtin_assume_aligned(&value, alignof(T)), sizeof(T));
  return pieces;
}

/// The bytes of `value`, of which there are at most eight, in the low bits of a word.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t to_bits(const T& value) {
  const KeyPieces<T> pieces = pieces_of(value);
  std::uint64_t bits = 0;
  for (int i = 0; i < KeyPieces<T>::count; ++i) {
    bits |= std::uint64_t{pieces.items[i]} << (i * KeyPieces<T>::width);
  }
  return bits;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T from_bits(std::uint64_t bits) {
  KeyPieces<T> pieces;
  for (int i = 0; i < KeyPieces<T>::count; ++i) {
    pieces.items[i] = static_cast<typename KeyPieces<T>::Piece>(bits >> (i * KeyPieces<T>::width));
  }
  return __builtin_bit_cast(T, pieces);
}

/// Mixes `bits` into `hash`. Every bit of both reaches the high half of the result.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint64_t absorb(std::uint64_t hash, std::uint64_t bits) {
  return (hash ^ (hash >> 32) ^ bits) * 0xD6E8FEB86659FD93U;
}

/// Where the paths of a table start.
struct Homes {
  int slots = 0;
  /// Tables of different sizes order their keys differently. Otherwise the entries of one, taken
  /// in order, would pile up at one end of a smaller one.
  std::uint64_t seed = 0;

  static Homes of(int slots) { return {slots, absorb(0, static_cast<std::uint64_t>(slots))}; }

  /// `hash` has come from absorb, starting at the seed.
  KOKKOS_FORCEINLINE_FUNCTION int operator()(std::uint64_t hash) const {
    return Modulo{}(hash, slots);
  }
};

}  // namespace Keyfold::detail
