#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/accumulator/detail/Probing.hpp>
#include <Keyfold/backend/Atomics.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <limits>

namespace Keyfold::detail {

/// An array of keys under linear probing. A slot goes from empty to its key in one step and
/// stays so. All who seek a key visit the same slots in the same order, and so agree on its slot.
template <class Key, class HashOp, class Sharing>
struct KeySlots {
  static constexpr Key empty = std::numeric_limits<Key>::max();

  Key* keys = nullptr;
  int* used = nullptr;
  int capacity = 0;

  /// Finds or takes a slot for `key` among the first `probes` of its path, which is one or more.
  /// The key is not `empty`. Unless `Bounded`, the caller knows that there is room.
  template <bool Bounded = true>
  KOKKOS_FORCEINLINE_FUNCTION InsertResult claim(Key key, int probes) const {
    int slot = home(key);
    Key seen = visit(slot, key);
    // New and known keys take one path, as a branch between them would diverge or be mispredicted.
    KEYFOLD_DO_NOT_UNROLL
    while (!ends_search(seen, key)) {
      if (Bounded && --probes == 0) {
        return {InsertStatus::full, no_slot};
      }
      slot = next(slot);
      seen = visit(slot, key);
    }
    if constexpr (std::same_as<Sharing, Sequential>) {
      keys[slot] = key;
      *used += seen == empty ? 1 : 0;
    } else if (seen == empty) {
      relaxed_add(used, 1);
    }
    return {seen == empty ? InsertStatus::inserted : InsertStatus::merged, slot};
  }

  /// As claim, for any key and any number of probes.
  KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(Key key, int probes) const {
    if (key == empty || probes == 0) {
      return {key == empty ? InsertStatus::reserved_key : InsertStatus::full, no_slot};
    }
    return claim(key, probes);
  }

  /// The slot of `key` among the first `probes` of its path, or no_slot.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int find(Key key, int probes) const {
    int slot = probes > 0 ? home(key) : 0;
    KEYFOLD_DO_NOT_UNROLL
    for (; probes > 0; --probes, slot = next(slot)) {
      const Key seen = read(slot);
      if (seen == empty) {
        break;
      }
      if (seen == key) {
        return slot;
      }
    }
    return no_slot;
  }

  /// The slot of a key that is known to be there.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slot_of(Key key) const {
    int slot = home(key);
    KEYFOLD_DO_NOT_UNROLL
    while (keys[slot] != key) {
      slot = next(slot);
    }
    return slot;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Key read(int slot) const { return load(keys + slot); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return load(used); }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T load(const T* word) {
    if constexpr (std::same_as<Sharing, Sequential>) {
      return *word;
    } else {
      return relaxed_load(word);
    }
  }

  /// What `slot` held. If it was empty and the table is shared, it now holds `key`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Key visit(int slot, Key key) const {
    const Key seen = read(slot);
    if constexpr (std::same_as<Sharing, Sequential>) {
      return seen;
    } else {
      return seen == empty ? compare_and_swap(keys + slot, Key{empty}, key) : seen;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool ends_search(Key seen, Key key) {
    KOKKOS_IF_ON_HOST(
        (return Kokkos::min<std::make_unsigned_t<Key>>(seen ^ key, seen ^ empty) == 0;))
    KOKKOS_IF_ON_DEVICE((return seen == key || seen == empty;))
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int home(Key key) const {
    return static_cast<int>(HashOp{}(key, capacity));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int next(int slot) const {
    return next_slot(slot, capacity);
  }
};

}  // namespace Keyfold::detail
