#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <type_traits>

namespace Keyfold {

/// A small, fast table that spills into a large one: as a rule, scratch into global memory.
///
/// It has HashmapAccumulator's functions and contract. Each key lives in one level, and the
/// slots of the second level are numbered after those of the first.
template <AccumulatorKey Key, AccumulatorValue Value, HashOpFor<Key> HashOp = Pow2Mask,
          MergeRuleOfTable<Key, Value> Merge = Sum, SharingMode Sharing = Concurrent>
class TwoLevelAccumulator {
  static constexpr bool has_values = !std::is_void_v<Value>;
  using Stored = std::conditional_t<has_values, Value, std::byte>;

 public:
  /// The types of the keys, of the values and of each of the two tables.
  /// @{
  using key_type = Key;
  using value_type = Value;
  using level_type = HashmapAccumulator<Key, Value, HashOp, Merge, Sharing>;
  /// @}

  /// Joins two tables, each with its own memory and its own used_size. It aborts the kernel if they
  /// share memory, or have more than 2³⁰ slots together.
  KOKKOS_FUNCTION TwoLevelAccumulator(const level_type& fast, const level_type& spill)
      : fast_(fast), spill_(spill) {
    if (fast.capacity() > level_type::max_capacity - spill.capacity()) {
      Kokkos::abort("Keyfold::TwoLevelAccumulator: the capacities add up to more than 2^30");
    }
    if (fast.used_size() == spill.used_size() || detail::lies_in(fast, detail::keys_of(spill)) ||
        detail::lies_in(fast, detail::values_of(spill))) {
      Kokkos::abort("Keyfold::TwoLevelAccumulator: the levels share memory");
    }
  }

  /// Empties both levels. It is collective, with a barrier at each end.
  template <Group G = OneThread>
  KOKKOS_FUNCTION void clear(const G& group = {}) const {
    fast_.clear(group);
    spill_.clear(group);
  }

  /// Stores `key` if it is new. It tries a few slots of the first level, then the second level, and
  /// last the rest of the first. So spilling is quick, and yet `full` means that both levels are.
  KOKKOS_FUNCTION InsertResult insert(KeyArgument<Key> key) const {
    if (const auto near = fast_.slots().insert(key, probes_before_spilling);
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
    requires has_values
  {
    const InsertResult result = insert(key);
    if (result.slot != no_slot) level(result.slot).merge(within_level(result.slot), value);
    return result;
  }

  /// The slot of `key` in either level, or no_slot.
  [[nodiscard]] KOKKOS_FUNCTION int find(KeyArgument<Key> key) const {
    if (const int slot = fast_.slots().find(key, probes_before_spilling); slot != no_slot) {
      return slot;
    }
    if (const int slot = spill_.find(key); slot != no_slot) return fast_.capacity() + slot;
    return fast_.find(key);
  }

  /// Whether either level holds `key`.
  [[nodiscard]] KOKKOS_FUNCTION bool contains(KeyArgument<Key> key) const {
    return find(key) != no_slot;
  }

  /// The number of keys in both levels together.
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return fast_.size() + spill_.size(); }

  /// The number of slots in both levels together.
  [[nodiscard]] KOKKOS_FUNCTION int capacity() const {
    return fast_.capacity() + spill_.capacity();
  }

  /// Whether a slot, which must be below capacity(), holds a key.
  [[nodiscard]] KOKKOS_FUNCTION bool occupied(int slot) const {
    return level(slot).occupied(within_level(slot));
  }

  /// The key in a slot, or the levels' `reserved_key` if the slot is empty.
  [[nodiscard]] KOKKOS_FUNCTION Key key(int slot) const {
    return level(slot).key(within_level(slot));
  }

  /// The value in a slot. Access through this reference is not atomic.
  [[nodiscard]] KOKKOS_FUNCTION Stored& value(int slot) const
    requires has_values
  {
    return level(slot).value(within_level(slot));
  }

  /// Writes the entries of both levels, in no particular order, and returns their number. The
  /// outputs are as for HashmapAccumulator::extract, and must overlap neither level.
  template <Group G, OutputOf<Key> Keys, OutputOf<Stored> Values = Stored*>
  KOKKOS_FUNCTION int extract(const G& group, const Keys& keys, const Values& values = {}) const {
    detail::synchronise(group);
    const int count = size();
    Key* key_out = detail::output(keys, count);
    Stored* value_out = detail::output(values, count);
    detail::require_apart_from(fast_, key_out, value_out, count);
    detail::require_apart_from(spill_, key_out, value_out, count);
    const int first = fast_.extract(group, key_out, value_out);
    spill_.extract(group, key_out + first, value_out == nullptr ? nullptr : value_out + first);
    return count;
  }

  /// As extract, in ascending order of the keys across both levels.
  template <Group G, OutputOf<Key> Keys, OutputOf<Stored> Values = Stored*>
  KOKKOS_FUNCTION int extract_sorted(const G& group, const Keys& keys,
                                     const Values& values = {}) const {
    return detail::extract_sorted(*this, group, keys, values, fast_, spill_);
  }

 private:
  /// About as many probes of scratch as one of global memory costs.
  static constexpr int probes_before_spilling = 16;
  static_assert(probes_before_spilling <= detail::KeySlots<Key, HashOp, Sharing>::least_probes);

  [[nodiscard]] KOKKOS_FUNCTION const level_type& level(int slot) const {
    return slot < fast_.capacity() ? fast_ : spill_;
  }

  [[nodiscard]] KOKKOS_FUNCTION int within_level(int slot) const {
    return slot < fast_.capacity() ? slot : slot - fast_.capacity();
  }

  level_type fast_;
  level_type spill_;
};

}  // namespace Keyfold
