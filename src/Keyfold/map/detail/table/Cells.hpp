#pragma once

#include <Keyfold/map/detail/Hashing.hpp>
#include <Keyfold/map/detail/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace Keyfold::detail {

/// The value of a set's entry.
struct NoValue {};

/// The two low bits of a slot's word.
enum class SlotState : std::uint8_t {
  empty,    ///< ends every path; zero, so that clearing is a fill
  erased,   ///< free, but on the path of a key further on
  pending,  ///< claimed by a thread that is filling it, or about to empty it
  live,
};

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION constexpr SlotState state_of(Word word) {
  return static_cast<SlotState>(word & 3U);
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION constexpr Word with_state(Word word, SlotState state) {
  return (word & ~Word{3}) | static_cast<Word>(state);
}

/// The next bit of a live word: one thread has the slot to itself, to erase its key or to merge.
inline constexpr unsigned held = 4;

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool is_held(Word word) {
  return (word & (held | 3U)) == with_state(held, SlotState::live);
}

/// A table's memory. Each slot has a word for atomics, which holds its state and either the whole
/// key, if that is shorter than eight bytes, or 16 bits of its hash.
template <class Key, class Value>
struct Cells {
  static constexpr bool has_values = !std::is_same_v<Value, NoValue>;
  static constexpr bool key_in_word = sizeof(Key) < sizeof(std::uint64_t);
  static constexpr bool values_apart = sizeof(Value) > map_tuning::largest_adjacent_value;
  using Word = std::conditional_t<key_in_word && sizeof(Key) >= 4, std::uint64_t, std::uint32_t>;

  /// The bits that count the keys that a slot has had. They tell a reader that a key beside the
  /// word was replaced while it read.
  static constexpr Word turns = key_in_word ? 0 : 0xFFF8;

 private:
  static constexpr std::size_t up(std::size_t n, std::size_t unit) {
    return (n + unit - 1) / unit * unit;
  }
  static constexpr std::size_t key_bytes = key_in_word ? 0 : sizeof(Key);
  static constexpr std::size_t key_align = key_in_word ? 1 : alignof(Key);
  static constexpr std::size_t value_bytes = has_values && !values_apart ? sizeof(Value) : 0;
  static constexpr std::size_t value_align = value_bytes > 0 ? alignof(Value) : 1;
  static constexpr std::size_t value_offset = up(sizeof(Word), value_align);
  static constexpr std::size_t key_offset = up(value_offset + value_bytes, key_align);

 public:
  static constexpr std::size_t cell_bytes =
      up(up(up(key_offset + key_bytes, sizeof(Word)), key_align), value_align);

  std::byte* memory = nullptr;
  Value* apart = nullptr;

  /// The word of a slot in which `key` lives.
  KOKKOS_FORCEINLINE_FUNCTION static Word word_for(const Key& key, std::uint64_t hash) {
    if constexpr (key_in_word) {
      return with_state(static_cast<Word>(to_bits(key) << 8), SlotState::live);
    } else {
      return with_state(static_cast<Word>(hash >> 48 << 16), SlotState::live);
    }
  }

  /// The word of a slot while a key, whose own is `live`, is on its way in, `steps` from its home.
  /// It holds the key if it can, and otherwise the steps, which are fewer than the capacity.
  KOKKOS_FORCEINLINE_FUNCTION static Word pending(Word live, int steps) {
    return with_state(key_in_word ? live : static_cast<Word>(steps) << 2, SlotState::pending);
  }

  /// The word of a slot that is about to be emptied, and so stands for no key.
  static constexpr Word emptying = (key_in_word ? held : 0) | static_cast<Word>(SlotState::pending);

  /// The word of a slot that has lost the key whose word was `live`.
  KOKKOS_FORCEINLINE_FUNCTION static Word freed(Word live, SlotState state) {
    return with_state<Word>((live + 8) & turns, state);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word* word(int slot) const {
    return reinterpret_cast<Word*>(cell(slot));
  }

  /// The key in `slot`, whose word is `seen`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Key key(int slot, Word seen) const {
    if constexpr (key_in_word) {
      return from_bits<Key>(seen >> 8);
    } else {
      return *reinterpret_cast<const Key*>(cell(slot) + key_offset);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value& value(int slot) const {
    if constexpr (values_apart) {
      return apart[slot];
    } else {
      return *reinterpret_cast<Value*>(cell(slot) + value_offset);
    }
  }

  /// Writes all of an entry but its word.
  KOKKOS_FORCEINLINE_FUNCTION void fill(int slot, const Key& new_key, const Value& item) const {
    if constexpr (!key_in_word) ::new (cell(slot) + key_offset) Key(new_key);
    if constexpr (has_values) ::new (&value(slot)) Value(item);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::byte* cell(int slot) const {
    return memory + (static_cast<std::size_t>(slot) * cell_bytes);
  }
};

}  // namespace Keyfold::detail
