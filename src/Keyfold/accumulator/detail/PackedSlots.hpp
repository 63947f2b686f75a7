#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/accumulator/detail/Path.hpp>
#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/Compiler.hpp>
#include <Keyfold/backend/gpu/Memory.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail {

/// Keys packed in order of arrival, and found through an index of their slots.
///
/// The index has four to eight cells for each slot, so paths are short, and yet it is small: a cell
/// takes one byte for up to 256 slots. Lanes that insert together need no atomics. Say that three
/// keys are stored, and that lanes 0, 1 and 2 bring a known key and two new ones:
///
/// 1. Each lane follows its key's Path to the cell of the key, or to an empty one.
/// 2. A ballot numbers the new keys, so lanes 1 and 2 get the slots 3 and 4.
/// 3. Each of those two writes its slot to its empty cell, and reads that back. If both had the
///    same cell, one finds that it has lost, and goes on along its path.
///
/// A cell of all ones is empty. So that 256 slots still fit a byte, the last slot has no cell, and
/// a search that fails in a full table looks there.
template <class Key, class HashOp>
struct PackedSlots {
  static constexpr int max_capacity = 1 << 28;

  Key* keys = nullptr;
  int* used = nullptr;
  int capacity = 0;
  void* index = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::size_t index_bytes(int slots) {
    return static_cast<std::size_t>(cells_for(slots)) * cell_bytes(slots);
  }

  template <class G>
  KOKKOS_FORCEINLINE_FUNCTION void clear(const G& group) const {
    for_each(group, 1, [size = used](int) { *size = 0; });
    for_each(group, static_cast<int>(index_bytes(capacity) / 16),
             [words = static_cast<std::uint32_t*>(index)](int i) {
               store_block(words + (std::size_t{4} * i), ~0U);
             });
  }

  /// The slots from `first_new` on are those of new keys.
  struct Placed {
    int slot;
    int first_new;
  };

  /// Every lane of the vector calls it, and a group's active lanes have distinct keys. It leaves
  /// the barrier after its last writes to the caller.
  ///
  /// What outlives a branch is an integer, since CUDA would pack and unpack a bool.
  template <class L>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Placed insert(bool active, Key key) const {
    Cells path(key, cells_for(capacity));
    const int found = search(path, key, active);
    const bool is_new = active && found == empty();
    const std::uint32_t votes = L::ballot_in_step(is_new);
    int slot = active ? found : no_slot;
    if (votes == 0) return {slot, max_capacity};

    const std::uint32_t new_keys = L::own_part(votes);
    const int size = *used;
    slot = is_new ? size + L::count_before(new_keys) : slot;
    int homeless = is_new ? slot : no_slot;
    if (homeless >= capacity - 1) [[unlikely]] {
      if (homeless == capacity - 1 && capacity > 0) keys[slot] = key;
      if (homeless >= capacity) slot = in_last_slot(key, size);
      homeless = no_slot;
    }
    if (homeless != no_slot) keys[slot] = key;
    bool lost = loses<L>(path, homeless);
    if (L::rank() == 0) *used = Kokkos::min(size + popcount(new_keys), capacity);
    KEYFOLD_DO_NOT_UNROLL
    while (L::any_in_step(lost)) {
      homeless = lost ? homeless : no_slot;
      if (lost) {
        do path.advance();
        while (read(path) != empty());
      }
      lost = loses<L>(path, homeless);
    }
    return {slot, size};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int find(Key key) const {
    Cells path(key, cells_for(capacity));
    const int slot = search(path, key);
    return slot != empty() ? slot : in_last_slot(key, *used);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return *used; }

 private:
  using Cells = Path<Key, HashOp, /*PowerOfTwo=*/true>;
  static constexpr int byte_slots = 1 << 8;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int cells_for(int slots) {
    return slots <= 4 ? 16 : 4 * power_of_two_from(slots);
  }

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int cell_bytes(int slots) {
    return 1 + (slots > byte_slots ? 1 : 0) + (slots > byte_slots * byte_slots ? 2 : 0);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int empty() const {
    if (capacity <= byte_slots) return byte_slots - 1;
    return capacity <= byte_slots * byte_slots ? (byte_slots * byte_slots) - 1 : -1;
  }

  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION int with_cell(int cell, const Use& use) const {
    if (capacity <= byte_slots) return use(static_cast<std::uint8_t*>(index)[cell]);
    if (capacity <= byte_slots * byte_slots) return use(static_cast<std::uint16_t*>(index)[cell]);
    return use(static_cast<int*>(index)[cell]);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int read(const Cells& path) const {
    return opaque(with_cell(path.slot(), [](auto cell) -> int { return cell; }));
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(const Cells& path, int slot) const {
    with_cell(path.slot(), [=](auto& cell) -> int { return cell = slot; });
  }

  /// Moves `path` on to the key's cell or to an empty one, and returns what that holds.
  KOKKOS_FORCEINLINE_FUNCTION int search(Cells& path, Key key, bool active = true) const {
    int slot = active ? read(path) : empty();
    KEYFOLD_DO_NOT_UNROLL
    while (slot != empty() && keys[slot] != key) {
      path.advance();
      slot = read(path);
    }
    return opaque(slot);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int in_last_slot(Key key, int size) const {
    return size == capacity && size > 0 && keys[size - 1] == key ? size - 1 : no_slot;
  }

  /// Each lane with a `homeless` slot tries for its path's cell, which is empty.
  template <class L>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool loses(const Cells& path, int homeless) const {
    L::barrier();
    if (homeless != no_slot) write(path, homeless);
    L::barrier();
    return (homeless != no_slot ? read(path) : no_slot) != homeless;
  }
};

}  // namespace Keyfold::detail
