#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/accumulator/HashOps.hpp>
#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/accumulator/KeyArgument.hpp>
#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/accumulator/detail/Extract.hpp>
#include <Keyfold/accumulator/detail/KeySlots.hpp>
#include <Keyfold/backend/Bits.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace Keyfold {

/// What a table holds beside its keys: data, or void. A hash, a rule or a sharing mode holds none.
template <class T>
concept AccumulatorValue = !std::is_empty_v<T>;

/// A rule for the table's values. Where it has none, any will do that is not a hash or a sharing
/// mode in the wrong place.
template <class Merge, class Key, class Value>
concept MergeRuleOfTable =
    (std::is_void_v<Value> && !SharingMode<Merge> && !HashOpFor<Merge, Key>) ||
    MergeRuleFor<Merge, Value>;

/// Folds values by key in a table of fixed capacity, inside a kernel.
///
/// It is a trivially copyable view: copies share one table, and the memory is the caller's.
/// `Value` is void for a table of keys only. Every key can be stored but `reserved_key`.
///
/// insert, find and size may run at the same time, as far as `Sharing` allows. A value is final
/// only after a barrier. The functions that take a group are collective: all of the group call
/// them, while nobody else uses the table, and they end with a barrier.
template <AccumulatorKey Key, AccumulatorValue Value, HashOpFor<Key> HashOp = Pow2Mask,
          MergeRuleOfTable<Key, Value> Merge = Sum, SharingMode Sharing = Concurrent>
class HashmapAccumulator {
  static constexpr bool has_values = !std::is_void_v<Value>;
  using Stored = std::conditional_t<has_values, Value, std::byte>;
  using Slots = detail::KeySlots<Key, HashOp, Sharing>;

 public:
  /// The template's arguments, for generic code.
  /// @{
  using key_type = Key;
  using value_type = Value;
  /// @}

  /// The largest Key. It marks empty slots, and insert refuses it.
  static constexpr Key reserved_key = Slots::empty;

  /// The most slots that a table can have. Asking for more aborts the kernel.
  static constexpr int max_capacity = 1 << 30;

  /// The capacity of a table in scratch memory that is asked to hold `keys` keys.
  KOKKOS_FUNCTION static constexpr int capacity_for(int keys) {
    require_in_range(keys);
    if constexpr (requires { HashOp::capacity_for(keys); }) {
      return HashOp::capacity_for(keys);
    } else {
      return keys;
    }
  }

  /// The bytes of scratch memory that such a table takes.
  KOKKOS_FUNCTION static constexpr std::size_t shmem_size(int keys) {
    return bytes(capacity_for(keys)) + alignment;
  }

  /// Views no table: assign one before use.
  HashmapAccumulator() = default;

  /// A table in team or thread scratch, with room for at least `keys` keys. Call clear next.
  template <detail::OnKnownBackend ExecutionSpace>
  KOKKOS_FUNCTION HashmapAccumulator(const Kokkos::ScratchMemorySpace<ExecutionSpace>& scratch,
                                     int keys) {
    const int capacity = capacity_for(keys);
    auto* memory = static_cast<std::byte*>(scratch.get_shmem_aligned(bytes(capacity), alignment));
    if (memory == nullptr) {
      Kokkos::abort("Keyfold::HashmapAccumulator: the scratch size is less than shmem_size(keys)");
    }
    auto* first_key = reinterpret_cast<Key*>(memory + value_bytes(capacity));
    slots_ = {first_key, reinterpret_cast<int*>(first_key + capacity), capacity};
    values_ = reinterpret_cast<Stored*>(memory);
  }

  /// A table over the caller's arrays of `capacity` items each. Call clear next, unless they
  /// hold a table of this type already.
  KOKKOS_FUNCTION HashmapAccumulator(Key* keys, Stored* values, int* used_size, int capacity)
      : slots_{keys, used_size, capacity}, values_(values) {
    require_in_range(capacity);
  }

  /// A table of keys only, over the caller's array. Call clear next, unless the array holds a table
  /// of this type already.
  KOKKOS_FUNCTION HashmapAccumulator(Key* keys, int* used_size, int capacity)
    requires(!has_values)
      : HashmapAccumulator(keys, nullptr, used_size, capacity) {}

  /// Empties the table. Begins with a barrier too, so earlier reads need none.
  template <Group G = OneThread>
  KOKKOS_FUNCTION void clear(const G& group = {}) const {
    detail::synchronise(group);
    detail::for_each(group, 1, [used = slots_.used](int) { *used = 0; });
    detail::for_each_then_barrier(group, capacity(),
                                  [keys = slots_.keys, values = values_](int slot) {
                                    keys[slot] = reserved_key;
                                    if constexpr (has_values) {
                                      values[slot] = Merge::template identity<Value>();
                                    } else {
                                      static_cast<void>(values);
                                    }
                                  });
  }

  /// Stores `key` if it is new. Its value, if the table has values, starts as the identity.
  KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(KeyArgument<Key> key) const {
    return slots_.insert(key);
  }

  /// Stores `key` if it is new, and merges `value` into its value.
  KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(KeyArgument<Key> key, const Stored& value) const
    requires has_values
  {
    const InsertResult result = insert(key);
    if (result.slot != no_slot) merge(result.slot, value);
    return result;
  }

  /// Merges `value` into an occupied slot.
  KOKKOS_FORCEINLINE_FUNCTION void merge(int slot, const Stored& value) const
    requires has_values
  {
    // A new key's slot holds the identity, so whoever wins the key has nothing to publish.
    if constexpr (std::same_as<Sharing, Concurrent>) {
      detail::merge_atomically<Merge>(values_ + slot, value);
    } else {
      values_[slot] = Merge{}(values_[slot], value);
    }
  }

  /// The slot of `key`, or no_slot.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int find(KeyArgument<Key> key) const {
    return slots_.find(key);
  }

  /// Whether `key` is stored. Like find, it may run beside inserts.
  [[nodiscard]] KOKKOS_FUNCTION bool contains(KeyArgument<Key> key) const {
    return find(key) != no_slot;
  }

  /// The number of keys whose insert has returned. It never passes the capacity.
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return slots_.size(); }

  /// The number of slots, each of which can hold a key.
  [[nodiscard]] KOKKOS_FUNCTION int capacity() const { return slots_.capacity; }

  /// The counter that holds the size, in the table's memory.
  [[nodiscard]] KOKKOS_FUNCTION int* used_size() const { return slots_.used; }

  /// Whether a slot, which must be below capacity(), holds a key.
  [[nodiscard]] KOKKOS_FUNCTION bool occupied(int slot) const { return key(slot) != reserved_key; }

  /// The key in a slot, or `reserved_key` if the slot is empty.
  [[nodiscard]] KOKKOS_FUNCTION Key key(int slot) const { return slots_.read(slot); }

  /// The value in a slot. Access through this reference is not atomic.
  [[nodiscard]] KOKKOS_FUNCTION Stored& value(int slot) const
    requires has_values
  {
    return values_[slot];
  }

  /// Writes the entries, in no particular order, to the start of `keys` and `values`, and returns
  /// their number. Each is a pointer or a contiguous View with room for size() items, apart from
  /// the other and from the table; `values` may be left out.
  template <Group G, OutputOf<Key> Keys, OutputOf<Stored> Values = Stored*>
  KOKKOS_FORCEINLINE_FUNCTION int extract(const G& group, const Keys& keys,
                                          const Values& values = {}) const {
    detail::synchronise(group);
    const int count = size();
    Key* key_out = detail::output(keys, count);
    Stored* value_out = detail::output(values, count);
    detail::require_apart_from(*this, key_out, value_out, count);
    detail::pack(
        group, capacity(), slots_.used, [&](int slot) { return occupied(slot); },
        [&](int slot, int place) {
          key_out[place] = key(slot);
          if (has_values && value_out != nullptr) value_out[place] = values_[slot];
        });
    return count;
  }

  /// As extract, in ascending order of the keys.
  template <Group G, OutputOf<Key> Keys, OutputOf<Stored> Values = Stored*>
  KOKKOS_FORCEINLINE_FUNCTION int extract_sorted(const G& group, const Keys& keys,
                                                 const Values& values = {}) const {
    return detail::extract_sorted(*this, group, keys, values, *this);
  }

  /// The table's keys and their probing, for structures built on it.
  [[nodiscard]] KOKKOS_FUNCTION const Slots& slots() const { return slots_; }

 private:
  static constexpr std::size_t least_alignment = Slots::has_buckets ? 32 : 8;
  static constexpr std::size_t alignment = alignof(Stored) > least_alignment ? alignof(Stored)
                                                                             : least_alignment;

  KOKKOS_FUNCTION static constexpr void require_in_range(int capacity) {
    if (capacity < 0 || capacity > max_capacity) {
      Kokkos::abort("Keyfold::HashmapAccumulator: the capacity is not between 0 and 2^30");
    }
  }

  KOKKOS_FUNCTION static constexpr std::size_t value_bytes(std::size_t capacity) {
    return has_values ? detail::round_up(capacity * sizeof(Stored), alignment) : 0;
  }

  KOKKOS_FUNCTION static constexpr std::size_t bytes(std::size_t capacity) {
    return detail::round_up(value_bytes(capacity) + (capacity * sizeof(Key)) + sizeof(int),
                            alignment);
  }

  Slots slots_;
  Stored* values_ = nullptr;
};

}  // namespace Keyfold
