#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/accumulator/detail/Probing.hpp>
#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/Publish.hpp>
#include <Keyfold/map/KeyOps.hpp>
#include <Keyfold/map/detail/Cells.hpp>
#include <Keyfold/map/detail/Hashing.hpp>
#include <Keyfold/map/detail/Occupancy.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

namespace Keyfold::detail {

/// What other threads may be doing to a table during a call.
enum class Others : std::uint8_t {
  read,         ///< nothing changes
  change_keys,  ///< they insert or erase, but nobody reads a value before the kernel ends
  use_values,   ///< a value is read or merged as soon as its key is seen
};

/// The probing of Map and Set. There are more slots than keys can fill.
///
/// While keys are inserted, slots only go from free to taken. All who insert one key walk the same
/// path and try for its first free slot, so they meet there. Erasing frees slots, which is why it
/// cannot run beside inserting.
template <class Key, class Value, class Hash, class Equal>
struct Table {
  using key_type = Key;
  using value_type = Value;
  using Storage = Cells<Key, Value>;
  using Word = typename Storage::Word;

  Storage cells;
  Homes homes;
  Occupancy occupancy;
  Hash hasher;
  Equal equal;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t hash(const Key& key) const {
    return absorb(homes.seed, static_cast<std::uint64_t>(hasher(key)));
  }

  template <Others O>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word read(int slot) const {
    if constexpr (O == Others::read) {
      return *cells.word(slot);
    } else if constexpr (publishes<O>) {
      return load_acquire(cells.word(slot));
    } else {
      return relaxed_load(cells.word(slot));
    }
  }

  template <Others O>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int find(const Key& key, std::uint64_t hashed) const {
    const Word wanted = Storage::word_for(key, hashed);
    int slot = homes(hashed);
    KEYFOLD_DO_NOT_UNROLL
    for (int left = homes.slots; left > 0; --left, slot = next(slot)) {
      const Word seen = read<O>(slot);
      if (holds(slot, seen, key, wanted)) return slot;
      if (state_of(seen) == SlotState::empty) break;
    }
    return no_slot;
  }

  /// With `prepaid`, the caller holds a ticket for this key, and spends it if the key is inserted.
  template <Others O>
  KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(const Key& key, std::uint64_t hashed,
                                                  const Value& value, bool prepaid) const {
    const Word wanted = Storage::word_for(key, hashed);
    InsertResult result{InsertStatus::full, no_slot};
    int from = homes(hashed);
    bool was_full = false;
    retry([&] {
      const auto [slot, seen] = search<O>(key, wanted, from);
      if (state_of(seen) == SlotState::pending) return false;
      if (state_of(seen) == SlotState::live) {
        result = {InsertStatus::merged, slot};
        return true;
      }
      if (was_full) return true;
      from = slot;
      if (!prepaid && !occupancy.take_one()) {
        // The last ticket may have gone to this very key, so one more search has the last word.
        was_full = occupancy.size() >= occupancy.capacity;
        Kokkos::load_fence();
        return false;
      }
      const Word claim = publishes<O> ? with_state(wanted, SlotState::pending) : wanted;
      if (compare_and_swap(cells.word(slot), seen, claim) != seen) {
        if (!prepaid) occupancy.put_back(1);
        return false;
      }
      cells.fill(slot, key, value);
      if (publishes<O> || !prepaid) release_fence();
      if constexpr (publishes<O>) relaxed_store(cells.word(slot), wanted);
      if (!prepaid) occupancy.spend_one();
      result = {InsertStatus::inserted, slot};
      return true;
    });
    return result;
  }

  /// Of all who erase one key, one gets true, and must refund its ticket.
  KOKKOS_FORCEINLINE_FUNCTION bool erase(const Key& key, std::uint64_t hashed) const {
    const int slot = find<Others::change_keys>(key, hashed);
    if (slot == no_slot) return false;
    const Word seen = relaxed_load(cells.word(slot));
    if (state_of(seen) != SlotState::live ||
        compare_and_swap(cells.word(slot), seen, with_state(Word{0}, SlotState::erased)) != seen) {
      return false;
    }
    empty_path(slot, steps_between(homes(hashed), slot, homes.slots));
    return true;
  }

 private:
  /// Whether a slot holds more than its word, which others need as soon as it is live.
  template <Others O>
  static constexpr bool publishes =
      !Storage::key_in_word || (Storage::has_values && O == Others::use_values);

  struct Stop {
    int slot;
    Word seen;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int next(int slot) const {
    return next_slot(slot, homes.slots);
  }

  /// Whether `key`, whose own word is `wanted`, lives in `slot`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool holds(int slot, Word seen, const Key& key,
                                                       Word wanted) const {
    if constexpr (!Storage::key_in_word) {
      return seen == wanted && equal(cells.key(slot, seen), key);
    } else if constexpr (std::same_as<Equal, BytewiseEqual>) {
      return seen == wanted;
    } else {
      return state_of(seen) == SlotState::live && equal(cells.key(slot, seen), key);
    }
  }

  /// The slot from `slot` on that holds `key` or may be about to; else the first that is free.
  template <Others O>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Stop search(const Key& key, Word wanted,
                                                        int slot) const {
    Stop free{no_slot, with_state(Word{0}, SlotState::pending)};
    KEYFOLD_DO_NOT_UNROLL
    for (int left = homes.slots; left > 0; --left, slot = next(slot)) {
      const Word seen = read<O>(slot);
      const SlotState state = state_of(seen);
      if (state == SlotState::empty) return free.slot == no_slot ? Stop{slot, seen} : free;
      if (holds(slot, seen, key, wanted)) return {slot, seen};
      if (state == SlotState::erased && free.slot == no_slot) free = {slot, seen};
      if (publishes<O> && state == SlotState::pending) {
        const Word soon = with_state(seen, SlotState::live);
        if (Storage::key_in_word ? holds(slot, soon, key, wanted) : soon == wanted) {
          return {slot, seen};
        }
      }
    }
    return free;
  }

  /// How many slots the path of the live key in `slot` crosses before it gets there.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int crossed(int slot, Word seen) const {
    return steps_between(homes(hash(cells.key(slot, seen))), slot, homes.slots);
  }

  /// Empties `slot` and the erased ones among the `steps` before it, unless a live key's path
  /// crosses them. Each erasure does so for its own path, so the last key to need an erased slot
  /// takes it along, and erased slots do not pile up.
  KOKKOS_FUNCTION void empty_path(int slot, int steps) const {
    int needed = 0;  // slots on some path, counted backwards from `slot`
    int at = next(slot);
    for (int ahead = 1; ahead < homes.slots && needed <= steps; ++ahead, at = next(at)) {
      const Word seen = relaxed_load(cells.word(at));
      if (state_of(seen) == SlotState::empty) break;
      if (state_of(seen) == SlotState::live) {
        needed = Kokkos::max(needed, crossed(at, seen) - ahead + 1);
      }
    }
    at = slot;
    for (int back = 0; back <= steps && needed <= steps; ++back) {
      const Word seen = relaxed_load(cells.word(at));
      if (state_of(seen) == SlotState::live) {
        needed = Kokkos::max(needed, back + 1 + Kokkos::min(crossed(at, seen), steps - back));
      } else if (back >= needed) {
        relaxed_store(cells.word(at), Word{0});
      }
      at = previous_slot(at, homes.slots);
    }
  }
};

}  // namespace Keyfold::detail
