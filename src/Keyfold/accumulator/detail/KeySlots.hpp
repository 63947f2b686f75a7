#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/backend/Atomics.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <limits>

namespace Keyfold::detail {

struct Always {
  KOKKOS_FORCEINLINE_FUNCTION constexpr bool operator()() const { return true; }
};

/// An array of keys under linear probing. A slot goes from empty to its key in one step and
/// stays so. All who seek a key visit the same slots in the same order, and so agree on its slot.
template <class Key, class HashOp, class Sharing>
struct KeySlots {
  static constexpr Key empty = std::numeric_limits<Key>::max();

  Key* keys = nullptr;
  int* used = nullptr;
  int capacity = 0;

  /// Finds or takes a slot for `key` among the first `probes` of its path. A caller that wants
  /// the table to stay sparse can refuse a new key through `admit`.
  template <class Admit = Always>
  KOKKOS_FORCEINLINE_FUNCTION InsertResult claim(Key key, int probes,
                                                 const Admit& admit = {}) const {
    if (key == empty) {
      return {InsertStatus::reserved_key, no_slot};
    }
    int slot = home(key);
    KEYFOLD_DO_NOT_UNROLL
    for (; probes > 0; --probes, slot = next(slot)) {
      Key seen = read(slot);
      if constexpr (std::same_as<Sharing, Sequential>) {
        // New and known keys take one path: a branch between them would be mispredicted.
        if (Kokkos::min(bits(seen ^ key), bits(seen ^ empty)) == 0) {
          if (!admit() && seen == empty) {
            break;
          }
          keys[slot] = key;
          *used += seen == empty ? 1 : 0;
          return {seen == empty ? InsertStatus::inserted : InsertStatus::merged, slot};
        }
      } else {
        if (seen == key) {
          return {InsertStatus::merged, slot};
        }
        if (seen == empty) {
          if (!admit()) {
            break;
          }
          seen = compare_and_swap(keys + slot, Key{empty}, key);
          if (seen == empty) {
            relaxed_add(used, 1);
          }
          if (seen == empty || seen == key) {
            return {seen == empty ? InsertStatus::inserted : InsertStatus::merged, slot};
          }
        }
      }
    }
    return {InsertStatus::full, no_slot};
  }

  /// The slot of `key` among the first `probes` of its path, or no_slot.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int find(Key key, int probes) const {
    int slot = home(key);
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

  KOKKOS_FORCEINLINE_FUNCTION static auto bits(Key key) {
    return static_cast<std::make_unsigned_t<Key>>(key);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int home(Key key) const {
    return static_cast<int>(HashOp{}(key, Kokkos::max(capacity, 1)));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int next(int slot) const {
    return slot + 1 == capacity ? 0 : slot + 1;
  }
};

}  // namespace Keyfold::detail
