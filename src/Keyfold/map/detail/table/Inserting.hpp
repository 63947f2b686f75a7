#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/Publish.hpp>
#include <Keyfold/map/detail/table/Table.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace Keyfold::detail {

/// One key's way into a Table.
///
/// While all insert, slots only go from free to taken. All who insert one key walk the same path
/// and try for its first free slot, so they meet there. Beside erasures that slot may differ from
/// one moment to the next, and the path to it may be cut. So a thread then stakes the slot, walks
/// the path again, and gives the slot back if anything is amiss. It skips that walk if no erasure
/// has begun by the time of its stake, since any that begins later will see the stake.
template <Others O, class Table>
class Insertion {
  using Key = typename Table::key_type;
  using Value = typename Table::value_type;
  using Storage = typename Table::Storage;
  using Word = typename Table::Word;
  using Stop = typename Table::Stop;
  static constexpr bool beside_erasures = O == Others::do_anything;
  static constexpr bool publishes = Table::template publishes<O>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION Insertion(const Table& table, const Key& key, std::uint64_t hashed)
      : table_(table),
        key_(key),
        wanted_(Storage::word_for(key, hashed)),
        home_(table.homes(hashed)) {}

  /// `Merge` is void to leave the value of a known key alone. With `prepaid`, the caller holds a
  /// ticket for this key, and spends it if the key is inserted.
  template <class Merge>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION InsertResult run(const Value& value,
                                                             bool prepaid) const {
    const Occupancy& occupancy = table_.occupancy;
    InsertResult result{InsertStatus::full, no_slot};
    int from = home_;
    bool refused = false;
    bool wary = false;
    unsigned spent = 0;
    retry([&] {
      const Stop stop = search(from, wary);
      if (state_of(stop.seen) == SlotState::pending) return table_.homes.slots == 0;
      if (state_of(stop.seen) == SlotState::live) {
        if (!merge<Merge>(stop, value)) return false;
        result = {InsertStatus::merged, stop.slot};
        return true;
      }
      // The last ticket may have gone to this very key, so the table must have been full
      // throughout a search that missed it.
      if (refused && occupancy.size_since(spent) >= occupancy.capacity) return true;
      refused = !prepaid && !occupancy.take_one();
      from = beside_erasures && (wary || refused) ? home_ : stop.slot;
      if (refused) {
        spent = occupancy.spent();
        return false;
      }
      if (!claim(stop, value, wary)) {
        if (!prepaid) occupancy.put_back(1);
        if (wary) from = home_;
        return false;
      }
      if (!beside_erasures && (publishes || !prepaid)) release_fence();
      if constexpr (publishes) {
        relaxed_store(table_.cells.word(stop.slot), wanted_ | (stop.seen & Storage::turns));
      }
      if (!prepaid) occupancy.spend_one();
      result = {InsertStatus::inserted, stop.slot};
      return true;
    });
    return result;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_key(int slot, Word seen) const {
    return table_.template holds<O>(slot, seen, key_, wanted_);
  }

  /// The word of `slot` while the key is on its way into it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word pending_at(int slot) const {
    return Storage::pending(wanted_, steps_between(home_, slot, table_.homes.slots));
  }

  /// Whether the key may be on its way into `slot`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool may_come(int slot, Word seen) const {
    if constexpr (Storage::key_in_word) {
      return state_of(seen) == SlotState::pending && seen != Storage::emptying &&
             is_key(slot, with_state(seen, SlotState::live));
    } else {
      return seen == pending_at(slot);
    }
  }

  /// The slot from `slot` on that holds the key, or a pending one to wait for; else the first that
  /// is free. If `wary`, it waits for any pending slot before that, which may yet be given back.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Stop search(int slot, bool wary) const {
    Stop free{no_slot, Storage::emptying};
    KEYFOLD_DO_NOT_UNROLL
    for (int left = table_.homes.slots; left > 0; --left, slot = table_.next(slot)) {
      const Word seen = table_.template read<O>(slot);
      const SlotState state = state_of(seen);
      if (state == SlotState::empty) return free.slot == no_slot ? Stop{slot, seen} : free;
      if (is_key(slot, seen)) return {slot, seen};
      if (state == SlotState::erased && free.slot == no_slot) free = {slot, seen};
      if (publishes && state == SlotState::pending &&
          ((wary && free.slot == no_slot) || may_come(slot, seen))) {
        return {slot, seen};
      }
    }
    return free;
  }

  /// Tries to take the free slot at `stop`, and fills it. Sets `wary` if it gives the slot back.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool claim(const Stop& stop, const Value& value,
                                                       bool& wary) const {
    Word* word = table_.cells.word(stop.slot);
    const Word mark = publishes ? pending_at(stop.slot) : wanted_;
    if (beside_erasures ? !stake(word, stop.seen, mark)
                        : compare_and_swap(word, stop.seen, mark) != stop.seen) {
      return false;
    }
    table_.cells.fill(stop.slot, key_, value);
    if (!beside_erasures) return true;
    release_fence();
    if (!flag_after_fence(table_.erasing) || is_rightful(stop)) return true;
    store_release(word, stop.seen);
    wary = true;
    return false;
  }

  /// Whether the staked slot is the first free one of the path, and the key is nowhere else. Those
  /// who later free a slot before it, or stake one for this key, will see the stake.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_rightful(const Stop& staked) const {
    KEYFOLD_DO_NOT_UNROLL
    for (int slot = home_; slot != staked.slot; slot = table_.next(slot)) {
      const Word seen = table_.survey(slot);
      if (state_of(seen) != SlotState::live || is_held(seen) || is_key(slot, seen)) return false;
    }
    Word seen = staked.seen;
    KEYFOLD_DO_NOT_UNROLL
    for (int slot = table_.next(staked.slot); state_of(seen) != SlotState::empty && slot != home_;
         slot = table_.next(slot)) {
      seen = table_.survey(slot);
      if (is_key(slot, seen) || may_come(slot, seen)) return false;
    }
    return true;
  }

  /// Tries to merge `value` into the key's own, which was found at `stop`.
  template <class Merge>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool merge([[maybe_unused]] const Stop& stop,
                                                       [[maybe_unused]] const Value& value) const {
    if constexpr (std::is_void_v<Merge>) {
      return true;
    } else {
      const auto add = [&] { merge_globally<Merge>(&table_.cells.value(stop.slot), value); };
      if constexpr (beside_erasures) {
        KOKKOS_IF_ON_HOST((return while_held(stop, add);))
        KOKKOS_IF_ON_DEVICE((return while_pinned(stop, add);))
      } else {
        add();
        return true;
      }
    }
  }

  // Each tries to call `act()` while the key cannot leave its slot.

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool while_held(const Stop& stop,
                                                            const auto& act) const {
    if (!table_.hold(stop, key_)) return false;
    act();
    store_release(table_.cells.word(stop.slot), stop.seen);
    return true;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool while_pinned(const Stop& stop,
                                                              const auto& act) const {
    return !is_held(stop.seen) && table_.pins.with_pin(stop.slot, [&] {
      const Word now = table_.template read<O>(stop.slot);
      const bool stays =
          !is_held(now) && table_.template holds<Others::use_values>(stop.slot, now, key_, wanted_);
      if (stays) act();
      return stays;
    });
  }

  const Table& table_;
  const Key& key_;
  Word wanted_;
  int home_;
};

}  // namespace Keyfold::detail
