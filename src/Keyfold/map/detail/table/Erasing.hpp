#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/Publish.hpp>
#include <Keyfold/map/detail/table/Table.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail {

/// One key's way out of a Table.
///
/// A freed slot stays `erased` while the path of another key crosses it. Each erasure empties those
/// on its own path that nobody else needs, so the last key to need one takes it along, and they do
/// not pile up. Beside inserts, a thread stakes a slot before it looks for such paths: an insert
/// that it misses then sees the stake, and goes back.
template <Others O, class Table>
class Erasure {
  using Key = typename Table::key_type;
  using Storage = typename Table::Storage;
  using Word = typename Table::Word;
  using Stop = typename Table::Stop;
  static constexpr bool beside_inserts = O == Others::do_anything;

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Erasure(const Table& table) : table_(table) {}

  /// Of all who erase one key, one gets true. Unless beside inserts, it must refund the ticket.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool run(const Key& key, std::uint64_t hashed) const {
    int slot = no_slot;
    int steps = 0;
    int needed = 0;
    retry([&] {
      const Stop stop = table_.template locate<O>(key, hashed);
      if (stop.slot == no_slot) return true;
      if (!take(stop, key)) return !beside_inserts;
      slot = stop.slot;
      steps = steps_between(table_.homes(hashed), slot, table_.homes.slots);
      // Whoever sees the key gone must also see that there is room.
      if constexpr (beside_inserts) table_.occupancy.refund_one();
      needed = needed_behind(slot, steps);
      if constexpr (beside_inserts) {
        if constexpr (Storage::has_values) KOKKOS_IF_ON_DEVICE((table_.pins.wait_for(slot);))
        store_release(table_.cells.word(slot),
                      Storage::freed(stop.seen, needed > 0 ? SlotState::erased : SlotState::empty));
      } else if (needed == 0) {
        relaxed_store(table_.cells.word(slot), Word{0});
      }
      return true;
    });
    empty_path(slot, steps, needed);
    return slot != no_slot;
  }

 private:
  /// Tries to become the one who erases the key at `stop`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool take(const Stop& stop,
                                                      [[maybe_unused]] const Key& key) const {
    if constexpr (beside_inserts) {
      raise_flag(table_.erasing);
      return table_.hold(stop, key);
    } else {
      return compare_and_swap(table_.cells.word(stop.slot), stop.seen,
                              with_state(Word{0}, SlotState::erased)) == stop.seen;
    }
  }

  /// How many slots the path of whatever is in `slot` crosses before it gets there.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int crossed(int slot, Word seen) const {
    if (beside_inserts && state_of(seen) == SlotState::pending) {
      if (!Storage::key_in_word) return static_cast<int>(seen >> 2);
      if (seen == Storage::emptying) return 0;
    } else if (state_of(seen) != SlotState::live) {
      return 0;
    }
    return table_.template with_key<O>(slot, seen, [&](const Key& key) {
      return steps_between(table_.homes(table_.hash(key)), slot, table_.homes.slots);
    });
  }

  /// How many slots, counted backwards from `slot`, lie on the paths of keys further on. It stops
  /// looking once they are more than `enough`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int needed_behind(int slot, int enough) const {
    int needed = 0;
    KEYFOLD_DO_NOT_UNROLL
    for (int ahead = 1; ahead < table_.homes.slots && needed <= enough; ++ahead) {
      slot = table_.next(slot);
      const Word seen =
          beside_inserts ? table_.survey(slot) : relaxed_load(table_.cells.word(slot));
      if (state_of(seen) == SlotState::empty) break;
      needed = Kokkos::max(needed, crossed(slot, seen) - ahead + 1);
    }
    return needed;
  }

  /// Empties the erased slots among the `steps` before `slot`, but for those that are needed.
  KOKKOS_FORCEINLINE_FUNCTION void empty_path(int slot, int steps, int needed) const {
    KEYFOLD_DO_NOT_UNROLL
    for (int back = 1; back <= steps && needed <= steps; ++back) {
      slot = previous_slot(slot, table_.homes.slots);
      const Word seen = read_unheld(slot);
      if (state_of(seen) != SlotState::erased) {
        const int reach = Kokkos::min(crossed(slot, seen), steps - back);
        needed = Kokkos::max(needed, back + 1 + reach);
      } else if (back >= needed) {
        empty(slot, seen);
      }
    }
  }

  /// A holder may be about to leave its slot `erased` for a key that has just gone. It waits for no
  /// lane that is here.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word read_unheld(int slot) const {
    if constexpr (beside_inserts) {
      Word seen = 0;
      do {
        seen = Storage::key_in_word ? relaxed_load(table_.cells.word(slot))
                                    : table_.template read<O>(slot);
      } while (is_held(seen));
      return seen;
    } else {
      return relaxed_load(table_.cells.word(slot));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void empty(int slot, [[maybe_unused]] Word erased) const {
    Word* word = table_.cells.word(slot);
    if constexpr (!beside_inserts) {
      relaxed_store(word, Word{0});
    } else if (stake(word, erased, Word{Storage::emptying})) {
      // A key may have come since the caller looked.
      const bool needed = needed_behind(slot, 0) > 0;
      relaxed_store(word, needed ? erased : with_state(erased, SlotState::empty));
    }
  }

  const Table& table_;
};

}  // namespace Keyfold::detail
