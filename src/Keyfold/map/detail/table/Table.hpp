#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/Publish.hpp>
#include <Keyfold/map/KeyOps.hpp>
#include <Keyfold/map/detail/Hashing.hpp>
#include <Keyfold/map/detail/Probing.hpp>
#include <Keyfold/map/detail/table/Cells.hpp>
#include <Keyfold/map/detail/table/Occupancy.hpp>
#include <Keyfold/map/detail/table/Pins.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

namespace Keyfold::detail {

/// What other threads may be doing to a table during a call.
enum class Others : std::uint8_t {
  read,         ///< nothing changes
  change_keys,  ///< all insert or all erase, and nobody reads a value before the kernel ends
  use_values,   ///< all insert, and a value is merged as soon as its key is seen
  do_anything,  ///< they insert, merge and erase, so a slot may pass from one key to another
};

/// The slots of Map and Set, and how keys are found there. There are more slots than keys can fill,
/// and none between a key's home and its slot is empty. A table with no slots is sound, and full.
template <class Key, class Value, class Hash, class Equal>
struct Table {
  using key_type = Key;
  using value_type = Value;
  using Storage = Cells<Key, Value>;
  using Word = typename Storage::Word;

  /// A slot, and its word when it was read.
  struct Stop {
    int slot;
    Word seen;
  };

  /// Whether a slot is pending before it is live. It need not be if its word is all that others
  /// want of it, and its claim cannot turn out wrong.
  template <Others O>
  static constexpr bool publishes = !Storage::key_in_word || O == Others::do_anything ||
                                    (Storage::has_values && O == Others::use_values);

  Storage cells;
  Homes homes;
  Occupancy occupancy;
  Pins pins;
  unsigned* erasing;  ///< set once a kernel has erased beside whatever else, until the next clear
  Hash hasher;
  Equal equal;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t hash(const Key& key) const {
    return absorb(homes.seed, static_cast<std::uint64_t>(hasher(key)));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int next(int slot) const {
    return next_slot(slot, homes.slots);
  }

  template <Others O>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word read(int slot) const {
    if constexpr (O == Others::read) {
      return *cells.word(slot);
    } else if constexpr (!Storage::key_in_word ||
                         (Storage::has_values && O != Others::change_keys)) {
      return load_acquire(cells.word(slot));
    } else {
      return relaxed_load(cells.word(slot));
    }
  }

  /// Reads a word after the caller has staked another. Of two who do so crosswise, at least one
  /// sees the other's stake.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word survey(int slot) const {
    return load_after_stake<!Storage::key_in_word>(cells.word(slot));
  }

  /// Calls `use(key)` with the key that was live in `slot` when its word was `seen`. If that key
  /// has since left and cannot be read whole, the answer is zero.
  template <Others O, class Use>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto with_key(int slot, Word seen,
                                                          const Use& use) const {
    const Key key = cells.key(slot, seen);
    if constexpr (!Storage::key_in_word && O == Others::do_anything) {
      acquire_fence();
      if ((relaxed_load(cells.word(slot)) | held) != (seen | held)) return decltype(use(key)){};
    }
    return use(key);
  }

  /// Whether `key`, whose own word is `wanted`, lives in `slot`.
  template <Others O>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool holds(int slot, Word seen, const Key& key,
                                                       Word wanted) const {
    constexpr Word ignored = Storage::turns | (O == Others::do_anything ? held : 0);
    const auto is_key = [&](const Key& stored) -> bool { return equal(stored, key); };
    if constexpr (!Storage::key_in_word) {
      return (seen & ~ignored) == wanted && with_key<O>(slot, seen, is_key);
    } else if constexpr (std::same_as<Equal, BytewiseEqual>) {
      return (seen & ~ignored) == wanted;
    } else {
      return state_of(seen) == SlotState::live && with_key<O>(slot, seen, is_key);
    }
  }

  /// The slot is no_slot if the key is absent.
  template <Others O>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Stop locate(const Key& key,
                                                        std::uint64_t hashed) const {
    const Word wanted = Storage::word_for(key, hashed);
    int slot = homes(hashed);
    KEYFOLD_DO_NOT_UNROLL
    for (int left = homes.slots; left > 0; --left, slot = next(slot)) {
      const Word seen = read<O>(slot);
      if (holds<O>(slot, seen, key, wanted)) return {slot, seen};
      if (state_of(seen) == SlotState::empty) break;
    }
    return {no_slot, 0};
  }

  template <Others O>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int find(const Key& key, std::uint64_t hashed) const {
    return locate<O>(key, hashed).slot;
  }

  /// Tries to become the only one who may change the word of `key`, which was found at `stop`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool hold(const Stop& stop, const Key& key) const {
    const auto [slot, seen] = stop;
    if ((seen & held) != 0 || !stake(cells.word(slot), seen, seen | held)) return false;
    if constexpr (!Storage::key_in_word) {
      // The count of turns may have come round, with another key of the same hash.
      if (!equal(cells.key(slot, load_acquire(cells.word(slot))), key)) {
        store_release(cells.word(slot), seen);
        return false;
      }
    }
    return true;
  }
};

}  // namespace Keyfold::detail
