#pragma once

#include "map/OnInstance.hpp"

#include <Keyfold/map/Map.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <unordered_map>
#include <vector>

namespace Keyfold::test {

// Each kind of table takes other paths through the code. A kind makes a key from a number, and
// from noise that its equality ignores.

/// The standard case: the key lies in the slot's word, and the value beside it.
struct Voxels {
  struct Key {
    std::int16_t x, y, z;
  };
  using Value = int;
  using Table = Map<Key, Value>;

  static Table make(const Exec& exec, int capacity, int) { return {exec, capacity}; }
  static Key key(int id, int) {
    return {static_cast<std::int16_t>(id), static_cast<std::int16_t>(id >> 16),
            static_cast<std::int16_t>(-id)};
  }
  static int id(const Key& key) { return (key.y * 65536) + static_cast<std::uint16_t>(key.x); }
};

/// Gives all keys one of `classes` hashes.
struct WeakHash {
  int classes = 1;

  KOKKOS_FUNCTION int operator()(const auto& key) const { return key.id % classes; }
};

template <class Id, class Noise, class V>
struct Noisy {
  struct Key {
    Id id;
    Noise noise;

    KOKKOS_FUNCTION bool operator==(const Key& other) const { return id == other.id; }
  };
  using Value = V;
  using Table = Map<Key, Value, Memory, WeakHash>;

  static Table make(const Exec& exec, int capacity, int classes) {
    return {exec, capacity, {classes}};
  }
  static Key key(int id, int noise) { return {static_cast<Id>(id), static_cast<Noise>(noise)}; }
  static int id(const Key& key) { return key.id; }
};

/// A key with padding beside the word, and a value apart.
using WideKeys = Noisy<int, double, Kokkos::complex<double>>;

/// A set whose key lies in the word, but is not compared as bytes.
using ShortKeys = Noisy<std::int16_t, std::int8_t, void>;

enum class Operation : std::uint8_t { insert, merge, erase, find };

template <class Ref>
struct InKernel {
  Ref map;
  Operation operation;
  Array<typename Ref::key_type> keys;
  Array<typename Ref::stored_type> values;
  Array<InsertResult> results;

  KOKKOS_FUNCTION void operator()(int i) const {
    if (operation == Operation::insert) {
      results(i) = map.insert(keys(i), values(i));
    } else if (operation == Operation::erase) {
      results(i).slot = map.erase(keys(i)) && !map.contains(keys(i)) ? 0 : no_slot;
    } else if (operation == Operation::find) {
      const int slot = map.find(keys(i));
      results(i).slot = slot != no_slot && map.occupied(slot) ? slot : no_slot;
    } else if constexpr (!std::is_void_v<typename Ref::value_type>) {
      results(i) = map.insert_or_merge(keys(i), values(i));
    }
  }
};

template <class Entries, class Key, class Stored>
struct ReadEntries {
  Entries entries;
  Array<Key> keys;
  Array<Stored> values;

  KOKKOS_FUNCTION void operator()(int i) const {
    if (i >= entries.size()) return;
    keys(i) = entries.key(i);
    if constexpr (!std::is_empty_v<Stored>) values(i) = entries.value(i);
  }
};

/// A table of one kind, worked by numbers, in bulk or through its reference.
template <class Kind>
struct Driver {
  using Table = typename Kind::Table;
  using Key = typename Kind::Key;
  using Stored = typename Table::ref_type::stored_type;
  static constexpr bool has_values = !std::is_empty_v<Stored>;
  static_assert(std::is_trivially_copyable_v<typename Table::ref_type>);
  static_assert(std::is_trivially_copyable_v<typename Table::entries_type>);

  Exec exec = own_instance();
  Table map;
  bool bulk;

  Driver(int capacity, int classes, bool in_bulk)
      : map(Kind::make(exec, capacity, classes)), bulk(in_bulk) {}

  /// The value that goes with the key at position i.
  static int amount(std::size_t i) { return has_values ? static_cast<int>(i % 97) + 1 : 0; }

  /// An erasure in a kernel gives slot 0 to the thread that did it; one in bulk says nothing.
  std::vector<InsertResult> apply(Operation operation, const std::vector<int>& ids) {
    std::vector<Key> key_list;
    std::vector<Stored> value_list(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      key_list.push_back(Kind::key(ids[i], static_cast<int>(i)));
      if constexpr (has_values) value_list[i] = amount(i);
    }
    const auto keys = array_of(exec, key_list);
    const auto values = array_of(exec, value_list);
    const auto results = array_of(exec, std::vector<InsertResult>(ids.size()));
    if (!bulk) {
      Kokkos::parallel_for(
          Kokkos::RangePolicy(exec, 0, ids.size()),
          InKernel<typename Table::ref_type>{map.ref(), operation, keys, values, results});
    } else if (operation == Operation::erase) {
      map.erase(exec, keys);
    } else if (operation == Operation::find) {
      static_assert(sizeof(InsertResult) == 2 * sizeof(int));
      map.find(exec, keys,
               Kokkos::View<int*, Kokkos::LayoutStride, Memory>(
                   reinterpret_cast<int*>(results.data()) + (ids.empty() ? 0 : 1),
                   Kokkos::LayoutStride(ids.size(), 2)));
    } else if constexpr (!has_values) {
      map.insert(exec, keys, results);
    } else if (operation == Operation::insert) {
      map.insert(exec, keys, values, results);
    } else {
      map.insert_or_merge(exec, keys, values, Sum{}, results);
    }
    return vector_of(exec, results);
  }

  std::unordered_map<int, int> contents() {
    const int size = map.size(exec);
    const auto keys = array_of(exec, std::vector<Key>(size));
    const auto values = array_of(exec, std::vector<Stored>(size));
    if (!bulk) {
      Kokkos::parallel_for(
          Kokkos::RangePolicy(exec, 0, map.capacity()),
          ReadEntries<typename Table::entries_type, Key, Stored>{map.entries(exec), keys, values});
    } else if constexpr (has_values) {
      map.extract(exec, keys, values);
    } else {
      map.extract(exec, keys);
    }
    const auto key_list = vector_of(exec, keys);
    const auto value_list = vector_of(exec, values);
    std::unordered_map<int, int> found;
    for (int i = 0; i < size; ++i) {
      int& value = found[Kind::id(key_list[i])];
      if constexpr (has_values) value = static_cast<int>(Kokkos::real(value_list[i]));
    }
    return found;
  }
};

}  // namespace Keyfold::test
