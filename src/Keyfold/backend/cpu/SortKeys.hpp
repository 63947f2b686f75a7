#pragma once

// A bitonic sorting network: unlike a comparison sort, it has no branch that depends on the keys.
// Each step compares key i with key i ^ Xor and puts the smaller first. So a missing key acts as
// the largest one, and the steps that would touch it can be left out.

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/cpu/Instructions.hpp>
#include <Keyfold/backend/cpu/KeyVector.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace Keyfold::detail::cpu::inline KEYFOLD_INSTRUCTIONS {

/// The vectors that are sorted in registers: half of AVX-512's, and all of the others'.
inline constexpr int vectors_per_block = 16;

/// The size of an array in which `count` keys can be sorted, with any instruction set.
template <class Key>
constexpr std::size_t room_to_sort(std::size_t count) {
  return round_up(count, vectors_per_block * widest_vector_bytes / sizeof(Key));
}

/// The network on `Count` vectors in registers.
template <class Vector, int Count>
class KeyBlock {
  using Vectors = std::array<Vector, Count>;
  static constexpr int lanes = Vector::lanes;
  static constexpr int size = static_cast<int>(std::bit_ceil(unsigned{Count})) * lanes;

 public:
  template <class Key>
  static void sort(Key* keys, std::ptrdiff_t count) {
    Vector::run([=] { run<true>(keys, count, std::make_integer_sequence<int, Count>()); });
  }

  /// The last steps of a merge, which stay within one block.
  template <class Key>
  static void finish_merge(Key* keys) {
    Vector::run([=] { run<false>(keys, size, std::make_integer_sequence<int, Count>()); });
  }

 private:
  template <bool Whole, class Key, int... V>
  KEYFOLD_ALWAYS_INLINE static void run(Key* keys, std::ptrdiff_t count,
                                        std::integer_sequence<int, V...> all) {
    Vectors vectors;
    (vectors[V].load(keys + (V * lanes), count - (V * lanes)), ...);
    steps<Whole ? 2 : size, Whole ? 1 : size / 2>(vectors, all);
    (vectors[V].store(keys + (V * lanes)), ...);
  }

  /// The step `Xor` of the merge into runs of `Run` keys, and all steps after it.
  template <int Run, int Xor, int... V>
  KEYFOLD_ALWAYS_INLINE static void steps([[maybe_unused]] Vectors& vectors,
                                          [[maybe_unused]] std::integer_sequence<int, V...> all) {
    if constexpr (Run <= size) {
      (step<Xor, V>(vectors), ...);
      if constexpr (Xor == 1) {
        steps<2 * Run, (2 * Run) - 1>(vectors, all);
      } else {
        steps<Run, (Xor + 1) / (Xor == Run - 1 ? 4 : 2)>(vectors, all);
      }
    }
  }

  /// An upper vector that is left mirrored suits the steps that follow just as well.
  template <int Xor, int V>
  KEYFOLD_ALWAYS_INLINE static void step([[maybe_unused]] Vectors& vectors) {
    constexpr int partner = V ^ (Xor / lanes);
    if constexpr (partner == V) {
      vectors[V].template order_lanes<Xor>();
    } else if constexpr (V < partner && partner < Count) {
      Vector::template order<Xor % lanes != 0>(vectors[V], vectors[partner]);
    }
  }
};

/// One step on `count` vectors in memory, between vector v and vector v ^ `xor_with`.
template <class Vector, bool Mirrored, class Key>
void order_in_memory(Key* keys, std::size_t count, std::size_t xor_with) {
  Vector::run([=] {
    const std::size_t half = std::bit_floor(xor_with);
    for (std::size_t first = half; first < count; first += 2 * half) {
      for (std::size_t v = first; v < std::min(first + half, count); ++v) {
        Key* lower_keys = keys + ((v ^ xor_with) * Vector::lanes);
        Key* upper_keys = keys + (v * Vector::lanes);
        Vector lower;
        Vector upper;
        lower.load(lower_keys, Vector::lanes);
        upper.load(upper_keys, Vector::lanes);
        Vector::template order<Mirrored>(lower, upper);
        lower.store(lower_keys);
        upper.store(upper_keys);
      }
    }
  });
}

template <class Vector, class Key>
KEYFOLD_NEVER_INLINE void sort_blocks(Key* keys, std::size_t count) {
  using Block = KeyBlock<Vector, vectors_per_block>;
  constexpr std::size_t block = vectors_per_block * Vector::lanes;
  for (std::size_t first = 0; first < count; first += block) {
    Block::sort(keys + first, static_cast<std::ptrdiff_t>(count - first));
  }
  const std::size_t vectors = round_up(count, block) / Vector::lanes;
  for (std::size_t run = vectors_per_block; run < vectors; run *= 2) {
    order_in_memory<Vector, true>(keys, vectors, (2 * run) - 1);
    for (std::size_t distance = run / 2; distance >= vectors_per_block; distance /= 2) {
      order_in_memory<Vector, false>(keys, vectors, distance);
    }
    for (std::size_t first = 0; first < count; first += block) Block::finish_merge(keys + first);
  }
}

/// Sorts the first `count` keys of an array of room_to_sort(count), and overwrites the rest.
template <std::unsigned_integral Key>
void sort_keys(Key* keys, std::size_t count) {
  using Vector = VectorKeys<Key>;
  if (!has_vector_keys()) return sort_blocks<PlainKeys<Key>>(keys, count);
  const auto size = static_cast<std::ptrdiff_t>(count);
  switch (divide_up<std::size_t>(count, Vector::lanes)) {
    case 1:
      return KeyBlock<Vector, 1>::sort(keys, size);
    case 2:
      return KeyBlock<Vector, 2>::sort(keys, size);
    case 3:
      return KeyBlock<Vector, 3>::sort(keys, size);
    case 4:
      return KeyBlock<Vector, 4>::sort(keys, size);
    case 5:
    case 6:
      return KeyBlock<Vector, 6>::sort(keys, size);
    case 7:
    case 8:
      return KeyBlock<Vector, 8>::sort(keys, size);
    default:
      return sort_blocks<Vector>(keys, count);
  }
}

/// The 32-bit keys that are sorted at once.
inline std::size_t sorted_lanes() {
  return has_vector_keys() ? VectorKeys<std::uint32_t>::lanes : 1;
}

}  // namespace Keyfold::detail::cpu::inline KEYFOLD_INSTRUCTIONS
