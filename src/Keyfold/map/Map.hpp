#pragma once

#include <Keyfold/backend/Mailbox.hpp>
#include <Keyfold/core/Arguments.hpp>
#include <Keyfold/core/Footprint.hpp>
#include <Keyfold/map/CapacityError.hpp>
#include <Keyfold/map/KeyOps.hpp>
#include <Keyfold/map/MapRef.hpp>
#include <Keyfold/map/detail/Chunks.hpp>
#include <Keyfold/map/detail/EmptiedByMove.hpp>
#include <Keyfold/map/detail/Selection.hpp>
#include <Keyfold/map/detail/table/KeyKernels.hpp>
#include <Keyfold/map/detail/table/SlotKernels.hpp>
#include <Keyfold/map/detail/table/TableMemory.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

namespace Keyfold {

/// A View for an InsertResult of each key, or none.
template <class V, class Exec>
concept OptionalResults = std::same_as<V, detail::NoView> || OutputViewOf<V, Exec, InsertResult>;

/// A hash map for a whole device, which holds exactly `capacity` keys. It owns the memory, and
/// hands kernels a MapRef.
///
/// Each call runs on the instance that it is given, and waits for it only if it says so. A call
/// that is not const must not overlap with any other use of the map. A move leaves an empty map of
/// capacity zero.
template <TriviallyCopyable Key, MapValue Value,
          KokkosMemorySpace MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          HashFor<Key> Hash = BytewiseHash, EqualityFor<Key> Equal = DefaultEqual<Key, Hash>>
class Map {
 public:
  /// The template's arguments, and the types that ref() and entries() return.
  /// @{
  using key_type = Key;
  using value_type = Value;
  using memory_space = MemorySpace;
  using ref_type = MapRef<Key, Value, Hash, Equal>;
  using entries_type = MapEntries<ref_type>;
  /// @}

  /// The largest capacity that a map can have, 2³⁰ − 1.
  static constexpr int max_capacity = detail::largest_capacity;

 private:
  static constexpr bool has_values = !std::is_void_v<Value>;
  using Stored = typename ref_type::stored_type;
  using Table = typename ref_type::table_type;
  using NoView = detail::NoView;

 public:
  /// An empty map with room for exactly `capacity` keys. Throws std::invalid_argument unless that
  /// is between 0 and max_capacity, and AllocationError.
  template <ExecutionSpaceOver<MemorySpace> Exec>
  Map(const Exec& exec, std::int64_t capacity, const Hash& hash = {}, const Equal& equal = {})
      : memory_(exec, detail::checked_capacity("Keyfold::Map", capacity), hash, equal) {}

  /// A map owns its memory, so it can be moved but not copied.
  /// @{
  Map(const Map&) = delete;
  Map(Map&&) noexcept = default;
  Map& operator=(const Map&) = delete;
  Map& operator=(Map&&) noexcept = default;
  ~Map() = default;
  /// @}

  /// A handle for kernels to use the map with, valid until the map is rehashed or destroyed.
  [[nodiscard]] ref_type ref() const { return ref_type(table()); }

  /// The number of keys that fit. The map does not grow by itself: see rehash.
  [[nodiscard]] int capacity() const { return table().occupancy.capacity; }

  /// The number of slots, which is more than the capacity. Every key's slot is below it.
  [[nodiscard]] int slot_count() const { return table().homes.slots; }

  /// The memory that the table takes, without the lists that entries and extract keep.
  [[nodiscard]] std::size_t bytes() const { return memory_.bytes(); }

  /// The number of keys. Waits for the instance.
  template <ExecutionSpaceOver<MemorySpace> Exec>
  [[nodiscard]] int size(const Exec& exec) const {
    return memory_.size(exec);
  }

  /// Stores the keys that are new, each with one of the values that came with it.
  ///
  /// Given `results`, it writes there what became of each key. Otherwise it waits for the
  /// instance, and throws CapacityError if any did not fit; all that fit are stored.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Key> Keys,
            InputViewOf<Exec, Value> Values, OptionalResults<Exec> Results = NoView>
  void insert(const Exec& exec, const Keys& keys, const Values& values,
              const Results& results = {}) {
    offer<void>("Keyfold::Map::insert", exec, keys, values, results);
  }

  /// Stores the keys that are new in a Set. It waits and throws as the form with values does.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Key> Keys,
            OptionalResults<Exec> Results = NoView>
    requires(!has_values)
  void insert(const Exec& exec, const Keys& keys, const Results& results = {}) {
    offer<void>("Keyfold::Map::insert", exec, keys, NoView{}, results);
  }

  /// As insert, but merges the values of equal keys, with each other and with the one stored.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Key> Keys,
            InputViewOf<Exec, Value> Values, MergeFor<Stored> Merge = Sum,
            OptionalResults<Exec> Results = NoView>
  void insert_or_merge(const Exec& exec, const Keys& keys, const Values& values, Merge = {},
                       const Results& results = {}) {
    offer<Merge>("Keyfold::Map::insert_or_merge", exec, keys, values, results);
  }

  /// Writes each key's slot, or no_slot.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Key> Keys,
            IndexView<Exec> Slots>
  void find(const Exec& exec, const Keys& keys, const Slots& slots) const {
    ask("Keyfold::Map::find", exec, keys, slots, detail::TheSlot{});
  }

  /// Writes each key's value, or `absent`.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Key> Keys,
            OutputViewOf<Exec, Value> Values>
  void find_values(const Exec& exec, const Keys& keys, const Values& values,
                   const Stored& absent) const {
    ask("Keyfold::Map::find_values", exec, keys, values, detail::TheValueOr<Stored>{absent});
  }

  /// Writes for each key whether the map holds it.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Key> Keys,
            OutputViewOf<Exec, bool> Flags>
  void contains(const Exec& exec, const Keys& keys, const Flags& flags) const {
    ask("Keyfold::Map::contains", exec, keys, flags, detail::WhetherFound{});
  }

  /// Removes those of the keys that are there.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Key> Keys>
  void erase(const Exec& exec, const Keys& keys) {
    detail::for_each_key("Keyfold::Map::erase", exec, keys.size(),
                         detail::EraseKeys<Table, Keys>{{table(), keys}});
  }

  /// Removes all keys, and keeps the memory and the capacity.
  template <ExecutionSpaceOver<MemorySpace> Exec>
  void clear(const Exec& exec) {
    memory_.clear(exec);
  }

  /// Moves the entries to a table of another capacity, in which they have other slots. Waits for
  /// the instance. If it throws, as for a capacity below the size, the map is unchanged.
  template <ExecutionSpaceOver<MemorySpace> Exec>
  void rehash(const Exec& exec, std::int64_t new_capacity) {
    constexpr const char* label = "Keyfold::Map::rehash";
    const int count = size(exec);
    if (detail::checked_capacity(label, new_capacity) < count) {
      throw CapacityError(std::string(label) + ": " + std::to_string(count) +
                          " keys do not fit a capacity of " + std::to_string(new_capacity));
    }
    Map next(exec, new_capacity, table().hasher, table().equal);
    list_slots(exec);
    next.template launch_insert<void>(
        label, exec, count, detail::ListedKeys<Table>{table(), lists_.slots.data()},
        detail::ListedValues<Table>{table().cells, lists_.slots.data()}, NoView{},
        /*refused=*/nullptr);
    exec.fence(label);
    *this = std::move(next);
  }

  /// Whether each key is stored once, can be found, and is counted. Waits for the instance.
  template <ExecutionSpaceOver<MemorySpace> Exec>
  [[nodiscard]] bool valid(const Exec& exec) const {
    std::int64_t imbalance = 0;
    Kokkos::parallel_reduce("Keyfold::Map::valid", detail::range(exec, slot_count()),
                            detail::AuditSlots<Table>{table()}, imbalance);
    return imbalance == 0;
  }

  /// The entries as a dense range for later kernels on the instance, in the order of their slots.
  template <ExecutionSpaceOver<MemorySpace> Exec>
  [[nodiscard]] entries_type entries(const Exec& exec) {
    const detail::Selection live = list_slots(exec);
    return {ref(), lists_.slots.data(), &live.words[live.last()].before};
  }

  /// Copies the entries to the start of `keys` and, if given, `values`, and returns their number.
  /// Waits for the instance to learn that, but not for the copy.
  template <ExecutionSpaceOver<MemorySpace> Exec, OutputViewOf<Exec, Key> Keys,
            class Values = NoView>
    requires ConvertsWithoutNarrowingTo<Key, typename Keys::value_type> &&
             (std::same_as<Values, NoView> || OutputViewOf<Values, Exec, Value>)
  int extract(const Exec& exec, const Keys& keys, const Values& values = {}) {
    constexpr const char* label = "Keyfold::Map::extract";
    const int count = size(exec);
    detail::require_items(label, "keys", keys.size(), count);
    require_optional(label, "values", values, count);
    detail::Written(label, "values", values, count).apart_from("keys", keys);
    detail::for_each_chosen(label, exec, select_live(exec),
                            detail::CopyEntry<Table, Keys, Values>{table(), keys, values});
    return count;
  }

 private:
  [[nodiscard]] Table table() const { return memory_.table(); }

  template <class View>
  static void require_optional(const char* label, const char* name, const View& view,
                               std::size_t count) {
    if constexpr (Kokkos::is_view_v<View>) detail::require_items(label, name, view.size(), count);
  }

  template <class Merge, class Exec, class Keys, class Values, class Results>
  void launch_insert(const char* label, const Exec& exec, std::size_t count, const Keys& keys,
                     const Values& values, const Results& results, unsigned* refused) {
    detail::for_each_key(label, exec, count,
                         detail::InsertKeys<Table, Keys, Values, Merge, Results>{
                             {table(), keys}, values, results, refused});
  }

  template <class Merge, class Exec, class Keys, class Values, class Results>
  void offer(const char* label, const Exec& exec, const Keys& keys, const Values& values,
             const Results& results) {
    require_optional(label, "values", values, keys.size());
    require_optional(label, "results", results, keys.size());
    const detail::Written written(label, "results", results, keys.size());
    written.in_place_of_or_apart_from("keys", keys);
    written.in_place_of_or_apart_from("values", values);
    auto* refused = detail::mailbox<unsigned, Exec>();
    *refused = 0;
    launch_insert<Merge>(label, exec, keys.size(), keys, values, results, refused);
    if (!std::same_as<Results, NoView>) return;
    exec.fence(label);
    if (*refused != 0) {
      throw CapacityError(std::string(label) + ": the table is full at " +
                          std::to_string(capacity()) +
                          " keys; rehash it, and offer again those that it does not contain");
    }
  }

  template <class Exec, class Keys, class Out, class Answer>
  void ask(const char* label, const Exec& exec, const Keys& keys, const Out& out,
           const Answer& answer) const {
    detail::require_items(label, "the output", out.size(), keys.size());
    detail::Written(label, "the output", out, keys.size()).in_place_of_or_apart_from("keys", keys);
    detail::for_each_key(label, exec, keys.size(),
                         detail::FindKeys<Table, Keys, Out, Answer>{{table(), keys}, out, answer});
  }

  template <class Exec>
  detail::Selection select_live(const Exec& exec) {
    return lists_.live.where(exec, slot_count(), detail::IsLive<Table>{table()});
  }

  template <class Exec>
  detail::Selection list_slots(const Exec& exec) {
    if (!lists_.slots.is_allocated()) {
      lists_.slots = detail::allocate<int, MemorySpace>(exec, "Keyfold::Map::entries", capacity());
    }
    const detail::Selection live = select_live(exec);
    detail::for_each_chosen("Keyfold::Map::entries", exec, live,
                            detail::ListSlot{lists_.slots.data()});
    return live;
  }

  struct Lists {
    detail::SelectionBuffer<MemorySpace> live;
    Kokkos::View<int*, MemorySpace> slots;
  };

  detail::TableMemory<Table, MemorySpace> memory_;
  detail::EmptiedByMove<Lists> lists_;
};

/// A Map of keys alone.
template <class Key, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          class Hash = BytewiseHash, class Equal = DefaultEqual<Key, Hash>>
using Set = Map<Key, void, MemorySpace, Hash, Equal>;

}  // namespace Keyfold
