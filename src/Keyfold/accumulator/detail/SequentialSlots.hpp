#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/accumulator/detail/OpenSlots.hpp>
#include <Keyfold/accumulator/detail/PackedSlots.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>

namespace Keyfold::detail {

/// One thread's keys. They are packed if the table's memory has room for an index, which the
/// caller's own arrays have not.
template <class Key, class HashOp>
struct SequentialSlots : OpenSlots<Key, HashOp, Sequential> {
  using Open = OpenSlots<Key, HashOp, Sequential>;
  using Packed = PackedSlots<Key, HashOp>;

  void* index = nullptr;

  /// A user's hash decides where keys lie, and a very large table's index would only miss the
  /// cache.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::size_t index_bytes(int slots) {
    return std::derived_from<HashOp, Modulo> && slots <= (1 << 16) ? Packed::index_bytes(slots) : 0;
  }

  template <class G>
  KOKKOS_FORCEINLINE_FUNCTION void clear(const G& group) const {
    index == nullptr ? Open::clear(group) : packed().clear(group);
  }

  template <bool Anywhere = true>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(Key key, auto... probes) const {
    if (index == nullptr || key == Open::empty)
      return Open::template insert<Anywhere>(key, probes...);
    const auto [slot, first_new] = packed().template insert<Lanes<1>>(true, key);
    if (slot == no_slot) return {InsertStatus::full, no_slot};
    return {slot >= first_new ? InsertStatus::inserted : InsertStatus::merged, slot};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int find(Key key, auto... probes) const {
    return index == nullptr ? Open::find(key, probes...) : packed().find(key);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Packed packed() const {
    return {this->keys, this->used, this->capacity, index};
  }
};

}  // namespace Keyfold::detail
