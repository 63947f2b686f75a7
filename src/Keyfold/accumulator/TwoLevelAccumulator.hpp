#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/backend/AbortIf.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace Keyfold {

/// The keys and the bytes of each level of a TwoLevelAccumulator.
struct LevelSizes {
  int fast_keys = 0;            ///< what the first level is asked to hold
  int spill_keys = 0;           ///< likewise the second; zero if nothing spills
  std::size_t fast_bytes = 0;   ///< of the first level's block, as a rule in scratch
  std::size_t spill_bytes = 0;  ///< of the second's, as a rule in global memory
};

/// A small, fast table that spills into a large one: as a rule, scratch into global memory.
///
/// It has HashmapAccumulator's functions and contract. Each key lives in one level, and the
/// slots of the second level are numbered after those of the first.
template <AccumulatorKey Key, AccumulatorValue Value, HashOpFor<Key> HashOp = Pow2Mask,
          MergeRuleOfTable<Key, Value> Merge = Sum, SharingMode Sharing = Concurrent>
class TwoLevelAccumulator {
  static constexpr bool has_values = !std::is_void_v<Value>;
  using Stored = std::conditional_t<has_values, Value, std::byte>;
  static constexpr bool together = std::same_as<Sharing, LanesTogether>;

 public:
  /// The types of the keys, of the values and of each of the two tables.
  /// @{
  using key_type = Key;
  using value_type = Value;
  using level_type = HashmapAccumulator<Key, Value, HashOp, Merge, Sharing>;
  /// @}

  /// The constants of HashmapAccumulator. Both levels together have at most `max_capacity` slots.
  /// @{
  static constexpr Key reserved_key = level_type::reserved_key;
  static constexpr int max_capacity = level_type::max_capacity;
  static constexpr std::size_t alignment = level_type::alignment;
  /// @}

  /// The sizes of a table for up to `keys` keys, whose first level takes at most `fast_bytes`, or
  /// the least that a table can. Call it on the host for the longest row, and allocate those bytes.
  KOKKOS_FUNCTION static constexpr LevelSizes sizes_for(int keys, std::size_t fast_bytes) {
    const int most = level_type::keys_within(fast_bytes);
    const int fast = Kokkos::min(roomy(keys), most);
    const int spill = spill_for(keys, fast);
    return {fast, spill, level_type::bytes_for(fast), level_type::bytes_for(spill)};
  }

  /// A table for one row of up to `keys` keys, in blocks of those `sizes`. It uses only as much of
  /// them as the row needs, so a short row is quick to clear. Call clear next. It aborts the kernel
  /// if the sizes were for fewer keys.
  KOKKOS_FORCEINLINE_FUNCTION TwoLevelAccumulator(const LevelSizes& sizes, void* fast_block,
                                                  void* spill_block, int keys)
      : fast_(fast_block, Kokkos::min(roomy(keys), sizes.fast_keys)),
        spill_(spill_block, spill_for(keys, sizes.fast_keys)) {
    detail::abort_if(spill_for(keys, sizes.fast_keys) > sizes.spill_keys,
                     "Keyfold::TwoLevelAccumulator: the row has more keys than the sizes are for");
  }

  /// Joins two tables, each with its own memory and its own used_size. It aborts the kernel if they
  /// share memory, or have more than `max_capacity` slots together.
  KOKKOS_FUNCTION TwoLevelAccumulator(const level_type& fast, const level_type& spill)
    requires(!std::same_as<Sharing, LanesTogether>)  // with `together`, GCC deduces no arguments
      : fast_(fast), spill_(spill) {
    detail::abort_if(
        fast.capacity() > level_type::max_capacity - spill.capacity(),
        "Keyfold::TwoLevelAccumulator: the capacities add up to more than max_capacity");
    detail::abort_if(fast.used_size() == spill.used_size() ||
                         fast.level().overlaps(spill.level().keys, spill.capacity()) ||
                         fast.level().overlaps(spill.level().values, spill.capacity()),
                     "Keyfold::TwoLevelAccumulator: the levels share memory");
  }

  /// Empties both levels. It is collective, with a barrier at each end.
  template <Group G = OneThread>
  KOKKOS_FUNCTION void clear(const G& group = {}) const {
    fast_.clear(group);
    if constexpr (together) {
      // A loose bound on a row then costs nothing, unless the row does spill.
      open_spill(group, fast_.capacity() == 0);
    } else if (detail::in_step(group, spill_.capacity() > 0)) {
      spill_.clear(group);
    }
  }

  /// Stores `key` if it is new. It tries a few slots of the first level, then the second level, and
  /// last the rest of the first. So spilling is quick, and yet `full` means that both levels are.
  KOKKOS_FUNCTION InsertResult insert(KeyArgument<Key> key) const
    requires(!together)
  {
    if (const auto near = fast_.try_insert(key, probes_before_spilling);
        near.status != InsertStatus::full) {
      return near;
    }
    if (const auto far = spill_.insert(key); far.status != InsertStatus::full) {
      return {far.status, fast_.capacity() + far.slot};
    }
    return fast_.insert(key);
  }

  /// Stores `key` if it is new, and merges `value` into its value.
  KOKKOS_FUNCTION InsertResult insert(KeyArgument<Key> key, const Stored& value) const
    requires(has_values && !together)
  {
    const InsertResult result = insert(key);
    if (result.slot != no_slot) merge(result.slot, value);
    return result;
  }

  /// Inserts with all lanes of a group, as HashmapAccumulator does. The first level fills up first.
  template <GroupOfLanes G, std::convertible_to<Stored>... Values>
    requires(together && sizeof...(Values) <= (has_values ? 1 : 0))
  KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(const G& lanes, bool active, KeyArgument<Key> key,
                                                  const Values&... value) const {
    const InsertResult near = fast_.insert(lanes, active, key, value...);
    const bool refused = near.status == InsertStatus::full && spill_.capacity() > 0;
    const bool filled = near.status == InsertStatus::inserted && near.slot == fast_.capacity() - 1;
    if (!G::lanes::any_in_step(refused || filled)) [[likely]]
      return near;
    open_spill(lanes, G::lanes::ballot(filled) != 0);
    const InsertResult far = spill_.insert(lanes, refused, key, value...);
    return far.slot == no_slot ? near : InsertResult{far.status, fast_.capacity() + far.slot};
  }

  /// Merges `value` into an occupied slot.
  KOKKOS_FUNCTION void merge(int slot, const Stored& value) const
    requires has_values
  {
    level(slot).merge(within_level(slot), value);
  }

  /// The slot of `key` in either level, or no_slot.
  [[nodiscard]] KOKKOS_FUNCTION int find(KeyArgument<Key> key) const {
    int near = no_slot;
    if constexpr (together) {
      near = fast_.find(key);
    } else {
      near = fast_.try_find(key, probes_before_spilling);
    }
    if (near != no_slot) return near;
    if (const int slot = spilled() ? spill_.find(key) : no_slot; slot != no_slot)
      return fast_.capacity() + slot;
    return together ? no_slot : fast_.find(key);
  }

  /// Whether either level holds `key`.
  [[nodiscard]] KOKKOS_FUNCTION bool contains(KeyArgument<Key> key) const {
    return find(key) != no_slot;
  }

  /// The number of keys in both levels together.
  [[nodiscard]] KOKKOS_FUNCTION int size() const {
    return fast_.size() + (spilled() ? spill_.size() : 0);
  }

  /// The number of slots in both levels together.
  [[nodiscard]] KOKKOS_FUNCTION int capacity() const {
    return fast_.capacity() + spill_.capacity();
  }

  /// Whether a slot, which must be below capacity(), holds a key.
  [[nodiscard]] KOKKOS_FUNCTION bool occupied(int slot) const {
    return together ? slot < size() : level(slot).occupied(within_level(slot));
  }

  /// The key in a slot, or `reserved_key` if the slot is empty.
  [[nodiscard]] KOKKOS_FUNCTION Key key(int slot) const {
    return !together || occupied(slot) ? level(slot).key(within_level(slot)) : Key{reserved_key};
  }

  /// The value in an occupied slot. Access through this reference is not atomic.
  [[nodiscard]] KOKKOS_FUNCTION Stored& value(int slot) const
    requires has_values
  {
    return level(slot).value(within_level(slot));
  }

  /// Writes the entries of both levels, or those that `keep` chooses among all, and returns their
  /// number. The outputs are as for HashmapAccumulator::extract, and must overlap neither level.
  template <Group G, OutputOf<Key> Keys, OutputOf<Stored> Values = Stored*,
            EntryChoice Choice = KeepAll>
  KOKKOS_FORCEINLINE_FUNCTION int extract(const G& group, const Keys& keys,
                                          const Values& values = {},
                                          const Choice& keep = {}) const {
    return extract_levels<false>(group, keys, values, keep);
  }

  /// As extract, in ascending order of the keys across both levels.
  template <Group G, OutputOf<Key> Keys, OutputOf<Stored> Values = Stored*,
            EntryChoice Choice = KeepAll>
  KOKKOS_FORCEINLINE_FUNCTION int extract_sorted(const G& group, const Keys& keys,
                                                 const Values& values = {},
                                                 const Choice& keep = {}) const {
    return extract_levels<true>(group, keys, values, keep);
  }

 private:
  /// About as many probes of scratch as one of global memory costs.
  static constexpr int probes_before_spilling = 16;

  /// The slots for so many keys. Only a packed table is quick when it is full.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int roomy(int keys) {
    return together || keys > max_capacity / 4 ? keys : 2 * keys;
  }

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int spill_for(int keys, int fast_keys) {
    return roomy(keys) <= fast_keys ? 0 : roomy(keys) - fast_keys;
  }

  /// Whether the second level is in use. A packed one holds junk until the first is full.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool spilled() const {
    return spill_.capacity() > 0 && (!together || fast_.size() == fast_.capacity());
  }

  /// Clears a packed second level, in those groups that want it `now`.
  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void open_spill(const G& group, bool now) const {
    if (!detail::in_step(group, now)) return;
    if (now && spill_.capacity() > 0) spill_.slots_.clear(group);
    detail::synchronise(group);
  }

  template <bool Sorted, Group G, class Keys, class Values, class Choice>
  KOKKOS_FORCEINLINE_FUNCTION int extract_levels(const G& group, const Keys& keys,
                                                 const Values& values, const Choice& keep) const {
    detail::synchronise(group);
    if (!detail::in_step(group, spilled()))
      return detail::extract<Sorted>(fast_, group, keys, values, keep, fast_.level());
    auto spill = spill_.level();
    if (!spilled()) spill.slots = 0;
    return detail::extract<Sorted>(*this, group, keys, values, keep, fast_.level(), spill);
  }

  [[nodiscard]] KOKKOS_FUNCTION level_type level(int slot) const {
    return slot < fast_.capacity() ? fast_ : spill_;
  }

  [[nodiscard]] KOKKOS_FUNCTION int within_level(int slot) const {
    return slot < fast_.capacity() ? slot : slot - fast_.capacity();
  }

  level_type fast_;
  level_type spill_;
};

}  // namespace Keyfold
