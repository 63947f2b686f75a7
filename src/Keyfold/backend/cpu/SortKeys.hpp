#pragma once

// A bitonic sorting network: unlike a comparison sort, it has no branch that depends on the keys.
// Each step compares key i with key i ^ Xor and puts the smaller first. So a missing key acts as
// the largest one, and the steps that would touch it can be left out.

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/cpu/Instructions.hpp>
#include <Keyfold/backend/cpu/KeyVector.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <utility>

namespace Keyfold::detail::cpu {

/// The vectors that are sorted in registers: half of AVX-512's, and all of the others'.
inline constexpr int vectors_per_block = 16;

/// The keys that are sorted with no pass through memory.
template <class Key>
inline constexpr std::size_t keys_per_block = vectors_per_block * KeyVector<Key>::lanes;

/// The size of an array in which `count` keys can be sorted.
template <class Key>
constexpr std::size_t room_to_sort(std::size_t count) {
  return round_up(count, keys_per_block<Key>);
}

/// Orders two vectors lane by lane; with `Mirrored`, each lane against the other's opposite one.
/// The upper vector is then left mirrored, which suits the steps that follow just as well.
template <bool Mirrored, class Vector>
KEYFOLD_ALWAYS_INLINE void order_vectors(Vector& lower, Vector& upper) {
  const Vector other = upper.template swapped<Mirrored ? Vector::lanes - 1 : 0>();
  upper = Vector::template pick<(1U << Vector::lanes) - 1>(lower, other);
  lower = Vector::template pick<0>(lower, other);
}

/// The network on `Count` vectors in registers.
template <class Key, int Count>
class KeyBlock {
  using Vector = KeyVector<Key>;
  using Vectors = std::array<Vector, Count>;
  static constexpr int lanes = Vector::lanes;
  static constexpr int size = static_cast<int>(std::bit_ceil(unsigned{Count})) * lanes;

 public:
  KEYFOLD_NEVER_INLINE static void sort(Key* keys, std::ptrdiff_t count) {
    run<true>(keys, count, std::make_integer_sequence<int, Count>());
  }

  /// The last steps of a merge, which stay within one block.
  KEYFOLD_NEVER_INLINE static void finish_merge(Key* keys) {
    run<false>(keys, size, std::make_integer_sequence<int, Count>());
  }

 private:
  template <bool Whole, int... V>
  KEYFOLD_ALWAYS_INLINE static void run(Key* keys, std::ptrdiff_t count,
                                        std::integer_sequence<int, V...> all) {
    Vectors vectors{Vector::load(keys + (V * lanes), count - (V * lanes))...};
    steps<Whole ? 2 : size, Whole ? 1 : size / 2>(vectors, all);
    (vectors[V].store(keys + (V * lanes)), ...);
  }

  /// The step `Xor` of the merge into runs of `Run` keys, and all steps after it.
  template <int Run, int Xor, int... V>
  KEYFOLD_ALWAYS_INLINE static void steps(Vectors& vectors, std::integer_sequence<int, V...> all) {
    if constexpr (Run <= size) {
      (step<Xor, V>(vectors), ...);
      if constexpr (Xor == 1) {
        steps<2 * Run, (2 * Run) - 1>(vectors, all);
      } else {
        steps<Run, (Xor + 1) / (Xor == Run - 1 ? 4 : 2)>(vectors, all);
      }
    }
  }

  template <int Xor, int V>
  KEYFOLD_ALWAYS_INLINE static void step(Vectors& vectors) {
    constexpr int partner = V ^ (Xor / lanes);
    if constexpr (partner == V) {
      vectors[V] =
          Vector::template pick<upper_lanes(Xor)>(vectors[V], vectors[V].template swapped<Xor>());
    } else if constexpr (V < partner && partner < Count) {
      order_vectors<Xor % lanes != 0>(vectors[V], vectors[partner]);
    }
  }

  static constexpr unsigned upper_lanes(int xor_with) {
    unsigned upper = 0;
    for (int lane = 0; lane < lanes; ++lane) upper |= (lane ^ xor_with) < lane ? 1U << lane : 0;
    return upper;
  }
};

/// One step on `count` vectors in memory, between vector v and vector v ^ `xor_with`.
template <bool Mirrored, class Key>
void order_in_memory(Key* keys, std::size_t count, std::size_t xor_with) {
  using Vector = KeyVector<Key>;
  const std::size_t half = std::bit_floor(xor_with);
  for (std::size_t first = half; first < count; first += 2 * half) {
    for (std::size_t v = first; v < std::min(first + half, count); ++v) {
      Key* lower_keys = keys + ((v ^ xor_with) * Vector::lanes);
      Key* upper_keys = keys + (v * Vector::lanes);
      Vector lower = Vector::load(lower_keys, Vector::lanes);
      Vector upper = Vector::load(upper_keys, Vector::lanes);
      order_vectors<Mirrored>(lower, upper);
      lower.store(lower_keys);
      upper.store(upper_keys);
    }
  }
}

template <class Key>
KEYFOLD_NEVER_INLINE void sort_blocks(Key* keys, std::size_t count) {
  using Block = KeyBlock<Key, vectors_per_block>;
  for (std::size_t first = 0; first < count; first += keys_per_block<Key>) {
    Block::sort(keys + first, static_cast<std::ptrdiff_t>(count - first));
  }
  const std::size_t vectors = room_to_sort<Key>(count) / KeyVector<Key>::lanes;
  for (std::size_t run = vectors_per_block; run < vectors; run *= 2) {
    order_in_memory<true>(keys, vectors, (2 * run) - 1);
    for (std::size_t distance = run / 2; distance >= vectors_per_block; distance /= 2) {
      order_in_memory<false>(keys, vectors, distance);
    }
    for (std::size_t first = 0; first < count; first += keys_per_block<Key>) {
      Block::finish_merge(keys + first);
    }
  }
}

/// Sorts the first `count` keys of an array of room_to_sort(count), and overwrites the rest.
template <std::unsigned_integral Key>
void sort_keys(Key* keys, std::size_t count) {
  const auto size = static_cast<std::ptrdiff_t>(count);
  switch (divide_up<std::size_t>(count, KeyVector<Key>::lanes)) {
    case 1:
      return KeyBlock<Key, 1>::sort(keys, size);
    case 2:
      return KeyBlock<Key, 2>::sort(keys, size);
    case 3:
    case 4:
      return KeyBlock<Key, 4>::sort(keys, size);
    case 5:
    case 6:
      return KeyBlock<Key, 6>::sort(keys, size);
    case 7:
    case 8:
      return KeyBlock<Key, 8>::sort(keys, size);
    default:
      return sort_blocks(keys, count);
  }
}

}  // namespace Keyfold::detail::cpu
