#pragma once

#include <Keyfold/map/detail/table/Erasing.hpp>
#include <Keyfold/map/detail/table/Inserting.hpp>
#include <Keyfold/map/detail/table/Table.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

// The bulk operations of Map that take a View of keys, as kernels for for_each_key.

namespace Keyfold::detail {

/// Stands for a View that the caller left out.
struct NoView {
  KOKKOS_FUNCTION NoValue operator()(std::int64_t) const { return {}; }
};

template <class Table, class Keys>
struct KeyKernel {
  Table table;
  Keys keys;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t hash(std::int64_t i) const {
    return table.hash(keys(i));
  }

  [[nodiscard]] const void* address(std::uint64_t hashed) const {
    return table.cells.word(table.homes(hashed));
  }
};

/// `Merge` is void to leave the values of known keys alone. Without `results`, a key that does not
/// fit sets `*refused`.
template <class Table, class Keys, class Values, class Merge, class Results>
struct InsertKeys : KeyKernel<Table, Keys> {
  Values values;
  Results results;
  unsigned* refused;

  /// A chunk takes all its tickets at once, unless the table is nearly full.
  [[nodiscard]] KOKKOS_FUNCTION bool open(int items) const {
    return this->table.occupancy.take_all(items);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(std::int64_t i, std::uint64_t hashed,
                                              bool prepaid) const {
    constexpr Others others = std::is_void_v<Merge> ? Others::change_keys : Others::use_values;
    const typename Table::key_type key = this->keys(i);
    const typename Table::value_type value = values(i);
    const InsertResult result =
        Insertion<others, Table>(this->table, key, hashed).template run<Merge>(value, prepaid);
    if constexpr (!std::is_same_v<Results, NoView>) {
      results(i) = result;
    } else if (result.status == InsertStatus::full) {
      relaxed_store(refused, 1U);
    }
    return result.status == InsertStatus::inserted;
  }

  KOKKOS_FUNCTION void close(int items, bool prepaid, int inserted) const {
    if (!prepaid) return;
    release_fence();
    this->table.occupancy.spend(inserted);
    this->table.occupancy.put_back(items - inserted);
  }
};

template <class Table, class Keys>
struct EraseKeys : KeyKernel<Table, Keys> {
  [[nodiscard]] KOKKOS_FUNCTION bool open(int) const { return true; }

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(std::int64_t i, std::uint64_t hashed, bool) const {
    return Erasure<Others::change_keys, Table>(this->table).run(this->keys(i), hashed);
  }

  KOKKOS_FUNCTION void close(int, bool, int erased) const { this->table.occupancy.refund(erased); }
};

/// Writes `answer(table, slot)` for each key.
template <class Table, class Keys, class Out, class Answer>
struct FindKeys : KeyKernel<Table, Keys> {
  Out out;
  Answer answer;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i, std::uint64_t hashed) const {
    out(i) = answer(this->table, this->table.template find<Others::read>(this->keys(i), hashed));
  }
};

struct TheSlot {
  KOKKOS_FUNCTION int operator()(const auto&, int slot) const { return slot; }
};

struct WhetherFound {
  KOKKOS_FUNCTION bool operator()(const auto&, int slot) const { return slot != no_slot; }
};

template <class Value>
struct TheValueOr {
  Value absent;

  KOKKOS_FUNCTION Value operator()(const auto& table, int slot) const {
    return slot == no_slot ? absent : table.cells.value(slot);
  }
};

}  // namespace Keyfold::detail
