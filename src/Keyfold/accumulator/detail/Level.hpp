#pragma once

#include <Keyfold/backend/gpu/Memory.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace Keyfold::detail {

/// The key that marks an empty slot.
template <class Key>
inline constexpr Key no_key = std::numeric_limits<Key>::max();

/// Whether two arrays have a byte in common. A null one has none.
template <class X, class Y>
KOKKOS_FORCEINLINE_FUNCTION bool overlap(const X* x, std::size_t x_count, const Y* y,
                                         std::size_t y_count) {
  // The compiler can often see this, and drop the rest.
  if (is_scratch(x) != is_scratch(y)) return false;
  const auto x_first = reinterpret_cast<std::uintptr_t>(x);
  const auto y_first = reinterpret_cast<std::uintptr_t>(y);
  const bool meet =
      x_first < y_first + (y_count * sizeof(Y)) && y_first < x_first + (x_count * sizeof(X));
  return meet && x != nullptr && y != nullptr && x_count != 0 && y_count != 0;
}

/// A table's arrays, as an extraction reads them while nobody inserts.
template <class Key, class Value, bool Packed>
struct Level {
  using value_type = Value;
  using Stored = std::conditional_t<std::is_void_v<Value>, std::byte, Value>;
  static constexpr bool always_packed = Packed;

  const Key* keys;
  const Stored* values;  ///< null if there are none
  int* used;
  int slots;
  bool packed;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return slots == 0 ? 0 : *used; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool overlaps(const auto* items,
                                                          std::size_t count) const {
    return overlap(keys, slots, items, count) || overlap(values, slots, items, count);
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_out(int slot, int place, Key* key_out,
                                            Stored* value_out) const {
    key_out[place] = keys[slot];
    if (!std::is_void_v<Value> && value_out != nullptr) value_out[place] = values[slot];
  }
};

}  // namespace Keyfold::detail
