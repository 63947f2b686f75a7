#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/accumulator/KeyArgument.hpp>
#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/map/KeyOps.hpp>
#include <Keyfold/map/detail/table/Erasing.hpp>
#include <Keyfold/map/detail/table/Inserting.hpp>
#include <Keyfold/map/detail/table/Table.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <type_traits>

namespace Keyfold {

/// A stateless, associative and commutative `Merge{}(x, y)`: a merge rule that needs no identity.
template <class Merge, class Value>
concept MergeFor = std::is_empty_v<Merge> && std::default_initializable<Merge> &&
                   requires(Merge merge, Value value) {
                     { merge(value, value) } -> std::convertible_to<Value>;
                   };

/// A Map or Set as kernels see it. It is trivially copyable, and serves until its owner is
/// rehashed or destroyed.
///
/// Any number of threads may call any of these at once. Whoever finds a key also sees the value
/// that it was inserted with. A key keeps its slot until it is erased, and another may then take
/// it.
template <TriviallyCopyable Key, MapValue Value, HashFor<Key> Hash = BytewiseHash,
          EqualityFor<Key> Equal = DefaultEqual<Key, Hash>>
class MapRef {
  static constexpr bool has_values = !std::is_void_v<Value>;
  static constexpr auto others = detail::Others::do_anything;

 public:
  /// The types of the keys and values. In a set, `stored_type` is a placeholder for void.
  /// @{
  using key_type = Key;
  using value_type = Value;
  using stored_type = std::conditional_t<has_values, Value, detail::NoValue>;
  /// @}

  /// @cond
  using table_type = detail::Table<Key, stored_type, Hash, Equal>;
  /// @endcond

  /// Refers to no map: assign the result of Map::ref before use.
  MapRef() = default;

  /// @cond
  explicit MapRef(const table_type& table) : table_(table) {}
  /// @endcond

  /// Stores `key` if it is new, with `item`. A key that is there keeps its value.
  KOKKOS_FUNCTION InsertResult insert(KeyArgument<Key> key, const stored_type& item = {}) const {
    return offer<void>(key, item);
  }

  /// Stores `key` with `item` if it is new, and otherwise merges `item` into its value.
  template <MergeFor<stored_type> Merge = Sum>
  KOKKOS_FUNCTION InsertResult insert_or_merge(KeyArgument<Key> key, const stored_type& item,
                                               Merge = {}) const
    requires has_values
  {
    return offer<Merge>(key, item);
  }

  /// The slot of `key`, or no_slot.
  [[nodiscard]] KOKKOS_FUNCTION int find(KeyArgument<Key> key) const {
    return table_.template find<others>(key, table_.hash(key));
  }

  /// Whether the map holds `key`.
  [[nodiscard]] KOKKOS_FUNCTION bool contains(KeyArgument<Key> key) const {
    return find(key) != no_slot;
  }

  /// Whether this call removed `key`. Of all who erase one key, exactly one is told so.
  KOKKOS_FUNCTION bool erase(KeyArgument<Key> key) const {  // NOLINT(modernize-use-nodiscard)
    return detail::Erasure<others, table_type>(table_).run(key, table_.hash(key));
  }

  /// The number of keys. Inserts and erasures that overlap this call may or may not count.
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return table_.occupancy.size(); }

  /// The number of keys that fit. Beyond it, inserting a new key gives the status `full`.
  [[nodiscard]] KOKKOS_FUNCTION int capacity() const { return table_.occupancy.capacity; }

  /// Slots are numbered from zero to this, which is more than the capacity.
  [[nodiscard]] KOKKOS_FUNCTION int slot_count() const { return table_.homes.slots; }

  /// Whether a slot, which must be below slot_count(), holds a key.
  [[nodiscard]] KOKKOS_FUNCTION bool occupied(int slot) const {
    return detail::state_of(table_.template read<others>(slot)) == detail::SlotState::live;
  }

  /// The key in an occupied slot.
  [[nodiscard]] KOKKOS_FUNCTION Key key(int slot) const {
    return table_.cells.key(slot, detail::relaxed_load(table_.cells.word(slot)));
  }

  /// The value in an occupied slot.
  [[nodiscard]] KOKKOS_FUNCTION stored_type& value(int slot) const
    requires has_values
  {
    return table_.cells.value(slot);
  }

 private:
  template <class Merge>
  KOKKOS_FORCEINLINE_FUNCTION InsertResult offer(const Key& key, const stored_type& item) const {
    return detail::Insertion<others, table_type>(table_, key, table_.hash(key))
        .template run<Merge>(item, /*prepaid=*/false);
  }

  table_type table_;
};

/// A Set as kernels see it.
template <class Key, class Hash = BytewiseHash, class Equal = DefaultEqual<Key, Hash>>
using SetRef = MapRef<Key, void, Hash, Equal>;

/// The entries of a Map or Set, numbered densely from zero, as kernels see them. It is trivially
/// copyable, and serves until keys are inserted or erased, or `entries` is called again.
template <class Ref>
class MapEntries {
 public:
  /// @cond
  MapEntries(const Ref& map, const int* slots, const int* count)
      : map_(map), slots_(slots), count_(count) {}
  /// @endcond

  /// The number of entries. It is read from the map's memory, so call it only in kernels; a kernel
  /// over the map's capacity then needs no trip to the host.
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return *count_; }

  /// The slot, the key or the value of entry i, for i below size(). For kernels only.
  /// @{
  [[nodiscard]] KOKKOS_FUNCTION int slot(int i) const { return slots_[i]; }
  [[nodiscard]] KOKKOS_FUNCTION auto key(int i) const { return map_.key(slot(i)); }
  [[nodiscard]] KOKKOS_FUNCTION auto& value(int i) const { return map_.value(slot(i)); }
  /// @}

 private:
  Ref map_;
  const int* slots_;
  const int* count_;
};

}  // namespace Keyfold
