#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/accumulator/HashOps.hpp>
#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/accumulator/Keep.hpp>
#include <Keyfold/accumulator/KeyArgument.hpp>
#include <Keyfold/accumulator/LaneGroup.hpp>
#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/accumulator/detail/Extract.hpp>
#include <Keyfold/accumulator/detail/OpenSlots.hpp>
#include <Keyfold/accumulator/detail/PackedSlots.hpp>
#include <Keyfold/accumulator/detail/SequentialSlots.hpp>
#include <Keyfold/backend/AbortIf.hpp>
#include <Keyfold/backend/Bits.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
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
/// `Value` is void for a table of keys only. Every key can be stored but `reserved_key`, and with
/// LanesTogether that too.
///
/// insert, find and size may run at the same time, as far as `Sharing` allows. A value is final
/// only after a barrier. The functions that take a group are collective: all of the group call
/// them, while nobody else uses the table, and they end with a barrier.
template <AccumulatorKey Key, AccumulatorValue Value, HashOpFor<Key> HashOp = Pow2Mask,
          MergeRuleOfTable<Key, Value> Merge = Sum, SharingMode Sharing = Concurrent>
class HashmapAccumulator {
  static constexpr bool has_values = !std::is_void_v<Value>;
  using Stored = std::conditional_t<has_values, Value, std::byte>;
  static constexpr bool together = std::same_as<Sharing, LanesTogether>;
  static constexpr bool concurrent = std::same_as<Sharing, Concurrent>;
  using Slots = std::conditional_t<
      together, detail::PackedSlots<Key, HashOp>,
      std::conditional_t<std::same_as<Sharing, Sequential>, detail::SequentialSlots<Key, HashOp>,
                         detail::OpenSlots<Key, HashOp, Sharing>>>;
  static constexpr bool may_have_index = together || std::same_as<Sharing, Sequential>;

 public:
  /// The template's arguments, for generic code.
  /// @{
  using key_type = Key;
  using value_type = Value;
  /// @}

  /// The largest Key. It marks empty slots, and insert refuses it.
  static constexpr Key reserved_key = detail::no_key<Key>;

  /// The most slots that a table can have. Asking for more aborts the kernel.
  static constexpr int max_capacity = Slots::max_capacity;

  /// The most probes that try_insert and try_find make.
  static constexpr int max_probes = 32;

  /// What the address of a block of memory for a table must be a multiple of.
  static constexpr std::size_t alignment = alignof(Stored) > 16 ? alignof(Stored) : 16;

  /// The capacity of a table in scratch memory that is asked to hold `keys` keys.
  KOKKOS_FUNCTION static constexpr int capacity_for(int keys) {
    require_in_range(keys);
    if constexpr (requires { HashOp::capacity_for(keys); }) {
      return HashOp::capacity_for(keys);
    } else {
      return keys;
    }
  }

  /// The bytes of such a table.
  KOKKOS_FUNCTION static constexpr std::size_t bytes_for(int keys) {
    return layout(capacity_for(keys)).end;
  }

  /// The bytes of scratch memory to ask for, which leave room to align it.
  KOKKOS_FUNCTION static constexpr std::size_t shmem_size(int keys) {
    return bytes_for(keys) + alignment;
  }

  /// The most keys whose table fits in `bytes`.
  KOKKOS_FUNCTION static constexpr int keys_within(std::size_t bytes) {
    int keys = 0;
    for (int step = max_capacity; step > 0; step /= 2) {
      if (step <= max_capacity - keys && bytes_for(keys + step) <= bytes) keys += step;
    }
    return keys;
  }

  /// Views no table: assign one before use.
  HashmapAccumulator() = default;

  /// A table in team or thread scratch, with room for at least `keys` keys. Call clear next.
  template <detail::OnKnownBackend ExecutionSpace>
  KOKKOS_FUNCTION HashmapAccumulator(const Kokkos::ScratchMemorySpace<ExecutionSpace>& scratch,
                                     int keys)
      : HashmapAccumulator(scratch.get_shmem_aligned(bytes_for(keys), alignment), keys) {}

  /// Likewise in a block of `bytes_for(keys)` bytes, in any memory. Call clear next, unless the
  /// block holds such a table already.
  KOKKOS_FORCEINLINE_FUNCTION HashmapAccumulator(void* block, int keys) {
    detail::abort_if(
        block == nullptr || reinterpret_cast<std::uintptr_t>(block) % alignment != 0,
        "Keyfold::HashmapAccumulator: the scratch size is less than shmem_size(keys), or a block "
        "is not aligned");
    const int capacity = capacity_for(keys);
    const Layout at = layout(capacity);
    auto* bytes = static_cast<std::byte*>(block);
    slots_.keys = reinterpret_cast<Key*>(bytes + at.keys);
    slots_.used = reinterpret_cast<int*>(bytes + at.used);
    slots_.capacity = capacity;
    if constexpr (may_have_index) slots_.index = at.index == at.used ? nullptr : bytes + at.index;
    if constexpr (has_values) values_ = static_cast<Stored*>(block);
  }

  /// A table over the caller's arrays of `capacity` items each. Call clear next, unless they
  /// hold a table of this type already.
  KOKKOS_FUNCTION HashmapAccumulator(Key* keys, Stored* values, int* used_size, int capacity)
    requires(!together)
      : values_(values) {
    require_in_range(capacity);
    slots_.keys = keys;
    slots_.used = used_size;
    slots_.capacity = capacity;
  }

  /// A table of keys only, over the caller's array. Call clear next, unless the array holds a table
  /// of this type already.
  KOKKOS_FUNCTION HashmapAccumulator(Key* keys, int* used_size, int capacity)
    requires(!has_values && !together)
      : HashmapAccumulator(keys, nullptr, used_size, capacity) {}

  /// Empties the table. Begins with a barrier too, so earlier reads need none.
  template <Group G = OneThread>
  KOKKOS_FUNCTION void clear(const G& group = {}) const {
    detail::synchronise(group);
    slots_.clear(group);
    // A slot holds the identity before it has a key, so whoever wins the key has nothing to
    // publish.
    if constexpr (has_values && concurrent) detail::fill(group, values_, capacity(), identity());
    detail::synchronise(group);
  }

  /// Stores `key` if it is new. Its value, if the table has values, starts as the identity.
  KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(KeyArgument<Key> key) const
    requires(!together)
  {
    return started(slots_.insert(key));
  }

  /// Stores `key` if it is new, and merges `value` into its value.
  KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(KeyArgument<Key> key, const Stored& value) const
    requires(has_values && !together)
  {
    const InsertResult result = slots_.insert(key);
    fold(result.slot, result.status == InsertStatus::inserted, value);
    return result;
  }

  /// As insert, but it gives `full` once the first few `probes` of the key's path are taken by
  /// other keys. That tells early that a table is crowded.
  KOKKOS_FORCEINLINE_FUNCTION InsertResult try_insert(KeyArgument<Key> key, int probes) const
    requires(!together)
  {
    return started(slots_.template insert<false>(key, Kokkos::clamp(probes, 1, int{max_probes})));
  }

  /// The slot of `key` if try_insert would find it with so many `probes`, or else no_slot.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int try_find(KeyArgument<Key> key, int probes) const
    requires(!together)
  {
    return slots_.find(key, Kokkos::clamp(probes, 1, int{max_probes}));
  }

  /// Inserts the `key` of each `active` lane, with a `value` or without. Every lane calls it, and
  /// so do the other groups of the thread. The keys of a group's active lanes must be distinct,
  /// which is checked unless NDEBUG is defined. If not all new keys fit, the lowest lanes' do. It
  /// ends with a barrier.
  template <GroupOfLanes G, std::convertible_to<Stored>... Values>
    requires(together && sizeof...(Values) <= (has_values ? 1 : 0))
  KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(const G& lanes, bool active, KeyArgument<Key> key,
                                                  const Values&... value) const {
    using L = typename G::lanes;
#ifndef NDEBUG
    for (int other = 0; other < L::width - 1; ++other) {
      const bool same = L::from(Key{key}, other) == Key{key};
      require_distinct((L::ballot(active) >> other & 1U) != 0 && active && same &&
                       other < L::rank());
    }
#endif
    const auto [slot, first_new] = slots_.template insert<L>(active, key);
    if constexpr (sizeof...(Values) == 0) {
      start(slot, slot >= first_new);
    } else {
      fold(slot, slot >= first_new, value...);
    }
    lanes.barrier();
    const InsertStatus refusal = active ? InsertStatus::full : InsertStatus::idle;
    const InsertStatus success = slot >= first_new ? InsertStatus::inserted : InsertStatus::merged;
    const InsertResult result{slot == no_slot ? refusal : success, slot};
    return result;
  }

  /// Merges `value` into an occupied slot.
  KOKKOS_FORCEINLINE_FUNCTION void merge(int slot, const Stored& value) const
    requires has_values
  {
    if constexpr (concurrent) {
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
  [[nodiscard]] KOKKOS_FUNCTION bool occupied(int slot) const {
    return packed() ? slot < size() : key(slot) != reserved_key;
  }

  /// The key in a slot, or `reserved_key` if the slot is empty.
  [[nodiscard]] KOKKOS_FUNCTION Key key(int slot) const {
    if constexpr (may_have_index) {
      return !packed() || slot < size() ? slots_.keys[slot] : Key{reserved_key};
    } else {
      return slots_.read(slot);
    }
  }

  /// The value in an occupied slot. Access through this reference is not atomic.
  [[nodiscard]] KOKKOS_FUNCTION Stored& value(int slot) const
    requires has_values
  {
    return values_[slot];
  }

  /// Writes the entries, or those that `keep` chooses, to the start of `keys` and `values`, and
  /// returns their number. Each is a pointer or a contiguous View with room for that many items,
  /// apart from the other and from the table; `values` may be left out, or be `{}`. With
  /// LanesTogether and KeepAll the order is that of arrival, and otherwise any.
  template <Group G, OutputOf<Key> Keys, OutputOf<Stored> Values = Stored*,
            EntryChoice Choice = KeepAll>
  KOKKOS_FORCEINLINE_FUNCTION int extract(const G& group, const Keys& keys,
                                          const Values& values = {},
                                          const Choice& keep = {}) const {
    return detail::extract<false>(*this, group, keys, values, keep, level());
  }

  /// As extract, in ascending order of the keys.
  template <Group G, OutputOf<Key> Keys, OutputOf<Stored> Values = Stored*,
            EntryChoice Choice = KeepAll>
  KOKKOS_FORCEINLINE_FUNCTION int extract_sorted(const G& group, const Keys& keys,
                                                 const Values& values = {},
                                                 const Choice& keep = {}) const {
    return detail::extract<true>(*this, group, keys, values, keep, level());
  }

 private:
  template <AccumulatorKey K, AccumulatorValue V, HashOpFor<K>, MergeRuleOfTable<K, V>, SharingMode>
  friend class TwoLevelAccumulator;

  /// Where the parts of a block start. The values come first.
  struct Layout {
    std::size_t keys, index, used, end;
  };

  KOKKOS_FORCEINLINE_FUNCTION static constexpr Layout layout(int capacity) {
    const auto slots = static_cast<std::size_t>(capacity);
    const auto aligned = [](std::size_t bytes) {
      return (bytes + alignment - 1) & ~(alignment - 1);
    };
    const std::size_t keys = has_values ? aligned(slots * sizeof(Stored)) : 0;
    const std::size_t index = keys + aligned(slots * sizeof(Key));
    std::size_t used = index;
    if constexpr (may_have_index) used += Slots::index_bytes(capacity);
    return {keys, index, used, aligned(used + sizeof(int))};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION detail::Level<Key, Value, together> level() const {
    return {slots_.keys, values_, slots_.used, capacity(), packed()};
  }

  /// Whether the entries lie in order of arrival, with junk after them.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool packed() const {
    if constexpr (std::same_as<Sharing, Sequential>) return slots_.index != nullptr;
    return together;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Stored identity() {
    return Merge::template identity<Stored>();
  }

  /// Gives a new key's value the identity, unless clear has.
  KOKKOS_FORCEINLINE_FUNCTION void start([[maybe_unused]] int slot,
                                         [[maybe_unused]] bool is_new) const {
    if constexpr (has_values && !concurrent) {
      if (is_new) values_[slot] = identity();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION InsertResult started(InsertResult result) const {
    start(result.slot, result.status == InsertStatus::inserted);
    return result;
  }

  /// Merges `value` into the slot that an insert has given. A new key's slot need not be read.
  KOKKOS_FORCEINLINE_FUNCTION void fold(int slot, bool is_new, const Stored& value) const {
    if (slot == no_slot) return;
    Stored* sum = values_ + slot;
    if constexpr (!concurrent) {
#ifndef NDEBUG
      if constexpr (std::same_as<Sharing, DistinctKeys>)
        require_distinct(detail::lanes_meet_at(sum));
#endif
      *sum = Merge{}(detail::unless(is_new, sum, identity()), value);
    } else if constexpr (std::floating_point<Stored> && std::same_as<Merge, Sum> &&
                         sizeof(Stored) <= 8) {
      if (detail::is_scratch(sum)) {
        detail::merge_by_swaps<Merge>(sum, value, is_new ? identity() : detail::relaxed_load(sum));
      } else {
        merge(slot, value);
      }
    } else {
      merge(slot, value);
    }
  }

  KOKKOS_FUNCTION static void require_distinct(bool shared) {
    detail::abort_if(
        shared,
        "Keyfold::HashmapAccumulator: two lanes inserted one key, but promised distinct keys");
  }

  KOKKOS_FUNCTION static constexpr void require_in_range(int capacity) {
    detail::abort_if(capacity < 0 || capacity > max_capacity,
                     "Keyfold::HashmapAccumulator: the capacity is not between 0 and max_capacity");
  }

  Slots slots_;
  Stored* values_ = nullptr;
};

}  // namespace Keyfold
