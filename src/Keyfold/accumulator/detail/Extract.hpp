#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/accumulator/detail/Sort.hpp>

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

/// Sorts the keys alone, which moves a third of the bytes, then looks their values up.
template <class Table, Group G, class Keys, class Values>
KOKKOS_FORCEINLINE_FUNCTION int extract_sorted(const Table& table, const G& group, const Keys& keys,
                                               [[maybe_unused]] const Values& values) {
  const int count = table.extract(group, keys);
  auto* key_out = output(keys, count);
  sort_keys(group, key_out, count);
  if constexpr (!std::is_void_v<typename Table::value_type>) {
    if (auto* value_out = output(values, count); value_out != nullptr) {
      spread(group, count, [&](int i) { value_out[i] = table.value(table.find(key_out[i])); });
    }
  }
  return count;
}

}  // namespace detail
}  // namespace Keyfold
