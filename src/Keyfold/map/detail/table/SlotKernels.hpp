#pragma once

#include <Keyfold/backend/gpu/Memory.hpp>
#include <Keyfold/map/detail/table/KeyKernels.hpp>
#include <Keyfold/map/detail/table/Table.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// The bulk operations of Map that go through its slots.

namespace Keyfold::detail {

/// The unit in which a table's memory is allocated and cleared.
struct alignas(16) ClearUnit {
  std::byte bytes[16];
};

/// Each item zeroes `Step` units or what is left of them, and resets a counter if there is one.
template <int Step>
struct ClearTable {
  ClearUnit* units;
  std::int64_t count;
  Occupancy occupancy;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const std::int64_t left = count - (i * Step);
    if (left > 0 && Step == 1) {
      store_block(units + i, 0);
    } else if (left > 0) {
      __builtin_memset(units + (i * Step), 0, (left < Step ? left : Step) * sizeof(ClearUnit));
    }
    if (i < occupancy.counter_count) occupancy.reset(static_cast<int>(i));
  }
};

template <class Table>
struct IsLive {
  Table table;

  KOKKOS_FUNCTION bool operator()(int slot) const {
    return state_of(*table.cells.word(slot)) == SlotState::live;
  }
};

template <class Table>
KOKKOS_FORCEINLINE_FUNCTION auto key_in(const Table& table, int slot) {
  return table.cells.key(slot, *table.cells.word(slot));
}

struct ListSlot {
  int* slots;

  KOKKOS_FUNCTION void operator()(int slot, int rank) const { slots[rank] = slot; }
};

template <class Table, class Keys, class Values>
struct CopyEntry {
  Table table;
  Keys keys;
  Values values;

  KOKKOS_FUNCTION void operator()(int slot, int rank) const {
    keys(rank) = key_in(table, slot);
    if constexpr (!std::is_same_v<Values, NoView>) values(rank) = table.cells.value(slot);
  }
};

/// The keys of listed slots, as if in a View.
template <class Table>
struct ListedKeys {
  Table table;
  const int* slots;

  KOKKOS_FUNCTION auto operator()(std::int64_t i) const { return key_in(table, slots[i]); }
};

template <class Table>
struct ListedValues {
  typename Table::Storage cells;
  const int* slots;

  KOKKOS_FUNCTION typename Table::value_type operator()(std::int64_t i) const {
    if constexpr (Table::Storage::has_values) {
      return cells.value(slots[i]);
    } else {
      return {};
    }
  }
};

/// Sums to zero if the table is sound: each key is where a search for it ends, and is counted.
template <class Table>
struct AuditSlots {
  /// More than any miscount, and small enough to sum over every slot.
  static constexpr std::int64_t fault = (std::int64_t{1} << 31) + 1;

  Table table;

  KOKKOS_FUNCTION void operator()(std::int64_t index, std::int64_t& sum) const {
    const auto slot = static_cast<int>(index);
    if (slot == 0) sum += table.occupancy.balanced() ? -table.occupancy.size() : fault;
    const SlotState state = state_of(*table.cells.word(slot));
    if (state == SlotState::live) {
      const auto key = key_in(table, slot);
      sum += table.template find<Others::read>(key, table.hash(key)) == slot ? 1 : fault;
    } else if (state == SlotState::pending) {
      sum += fault;
    }
  }
};

}  // namespace Keyfold::detail
