#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/accumulator/detail/Sort.hpp>
#include <Keyfold/core/Footprint.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace Keyfold {

/// Where extraction writes items of type T: an array, a pointer or a View of rank one.
template <class Output, class T>
concept OutputOf =
    std::same_as<std::decay_t<Output>, T*> || (Kokkos::is_view_v<Output> && Output::rank() == 1 &&
                                               std::same_as<typename Output::value_type, T>);

namespace detail {

/// The start of an output that is to take `count` items.
template <class Output>
KOKKOS_FORCEINLINE_FUNCTION auto* output(const Output& out, [[maybe_unused]] int count) {
  if constexpr (Kokkos::is_view_v<Output>) {
    if (out.size() < static_cast<std::size_t>(count) || (count > 1 && out.stride(0) != 1)) {
      Kokkos::abort("Keyfold: extraction needs contiguous Views with room for size() items");
    }
    return out.data();
  } else {
    return const_cast<std::decay_t<Output>>(out);  // NOLINT(*-const-cast): an array took our const
  }
}

template <class Level>
KOKKOS_FORCEINLINE_FUNCTION Footprint keys_of(const Level& level) {
  return {level.slots().keys, static_cast<std::size_t>(level.capacity())};
}

template <class Level>
KOKKOS_FORCEINLINE_FUNCTION Footprint values_of(const Level& level) {
  if constexpr (!std::is_void_v<typename Level::value_type>) {
    if (level.capacity() > 0) return {&level.value(0), static_cast<std::size_t>(level.capacity())};
  }
  return {level.slots().keys, 0};
}

template <class Level>
KOKKOS_FORCEINLINE_FUNCTION bool lies_in(const Level& level, const Footprint& items) {
  return keys_of(level).overlaps(items) || values_of(level).overlaps(items);
}

/// Aborts if outputs of `count` items overlap each other or a HashmapAccumulator's arrays.
template <class Level, class Key, class Value>
KOKKOS_FORCEINLINE_FUNCTION void require_apart_from(const Level& level, const Key* keys,
                                                    const Value* values, std::size_t count) {
  const Footprint key_out(keys, count);
  const Footprint value_out(values, count);
  if (lies_in(level, key_out) || lies_in(level, value_out) || key_out.overlaps(value_out)) {
    Kokkos::abort("Keyfold: an output of an extraction overlaps the table or the other output");
  }
}

/// Sorts the keys alone, which moves a third of the bytes, then looks their values up. `levels`
/// hold the table's memory.
template <class Table, Group G, class Keys, class Values, class... Levels>
KOKKOS_FORCEINLINE_FUNCTION int extract_sorted(const Table& table, const G& group, const Keys& keys,
                                               [[maybe_unused]] const Values& values,
                                               [[maybe_unused]] const Levels&... levels) {
  const int count = table.extract(group, keys);
  auto* key_out = output(keys, count);
  sort_keys(group, key_out, count);
  if constexpr (!std::is_void_v<typename Table::value_type>) {
    if (auto* value_out = output(values, count); value_out != nullptr) {
      (require_apart_from(levels, key_out, value_out, count), ...);
      for_each_then_barrier(group, count,
                            [&](int i) { value_out[i] = table.value(table.find(key_out[i])); });
    }
  }
  return count;
}

}  // namespace detail
}  // namespace Keyfold
