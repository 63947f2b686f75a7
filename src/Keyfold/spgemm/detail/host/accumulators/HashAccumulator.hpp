#pragma once

#include <Keyfold/AllocationError.hpp>
#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/backend/cpu/SortKeys.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ScratchSizes.hpp>
#include <Keyfold/spgemm/detail/host/terms/TermWalker.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limits>
#include <string>
#include <type_traits>

namespace Keyfold::detail::host {

/// What HashAccumulator::count gives for a row that its table is too small for.
inline constexpr std::size_t too_many = std::numeric_limits<std::size_t>::max();

/// The accumulator of a long row whose span passes the dense arrays: a hashmap. Its
/// memory depends on the number of entries, not of columns.
template <class Value, class Index, class Offset>
class HashAccumulator {
  using Key = std::make_unsigned_t<Index>;
  template <class Mapped, class Merge = Sum>
  using Table = HashmapAccumulator<Key, Mapped, Modulo, Merge, Sequential>;

 public:
  static constexpr std::size_t most_capacity = Table<void>::max_capacity;

  /// A table that fits the caches is at most half full. A larger one is up to four fifths full,
  /// which makes it smaller than the row that it holds and the entries of B that it comes from.
  static std::size_t capacity_for(std::size_t keys) {
    return std::max(std::bit_ceil(std::min(2 * keys, roomy_slots)), divide_up(5 * keys, 4));
  }

  static std::size_t most_keys(std::size_t capacity) {
    return capacity < roomy_slots ? capacity / 2 : 4 * capacity / 5;
  }

  static std::size_t checked_capacity_for(std::size_t keys) {
    if (keys > most_keys(most_capacity)) {
      throw AllocationError("Keyfold::spgemm: a row of C has over " +
                            std::to_string(most_keys(most_capacity)) +
                            " scattered entries, too many for a hashmap");
    }
    return capacity_for(keys);
  }

  HashAccumulator(const TermWalker<Value, Index, Offset>& walker, const ScratchSizes& sizes,
                  HostArena& arena)
      : walker_(&walker),
        capacity_(sizes.hashmap),
        keys_(arena.take<Key>(capacity_)),
        mapped_(arena.take<std::byte>(
            sizes.to_fill(capacity_ * std::max(sizeof(Value), sizeof(Place))))),
        sorted_(arena.take<Key>(
            sizes.to_fill(cpu::room_to_sort<Key>(std::min(sizes.widest + 1, capacity_))))) {}

  [[nodiscard]] KEYFOLD_INLINE_CALLEES std::size_t count(const Row& row) const {
    const auto capacity =
        static_cast<int>(std::min(capacity_for(std::min(row.terms, row.span())), capacity_));
    const auto most = static_cast<int>(most_keys(capacity));
    int size = 0;
    const Table<void> table(keys_, &size, capacity);
    table.clear();
    const auto insert = [&](std::size_t, Index column) {
      if (size <= most) static_cast<void>(table.insert(column));
    };
    walker_->for_each(row, insert, walker_->columns());
    return size <= most ? size : too_many;
  }

  template <class Column>
  KEYFOLD_INLINE_CALLEES void place(const Row& row, Output<Column> out, PlaceList list) const {
    int size = 0;
    const auto table = empty_table<Place, Sum>(out.size, &size);
    insert_all(row, table);
    for_each_entry(out, [&](std::size_t place, Key column) {
      table.value(table.find(column)) = static_cast<Place>(place);
    });
    if (list.items == nullptr) return;
    const auto look_up = [&](std::size_t i, Index column) {
      list.set(i, table.value(table.find(column)));
    };
    walker_->for_each(row, look_up, walker_->columns());
  }

  template <class Column, class Math>
  KEYFOLD_INLINE_CALLEES void sum(const Row& row, Output<Column> out, const Math& values) const {
    int size = 0;
    const auto table = empty_table<Value, typename Math::Add>(out.size, &size);
    insert_all(row, table, walker_->terms(values));
    for_each_entry(out, [&](std::size_t place, Key column) {
      values.c[out.begin + place] = table.value(table.find(column));
    });
  }

 private:
  template <class Mapped, class Merge>
  Table<Mapped, Merge> empty_table(std::size_t keys, int* size) const {
    const Table<Mapped, Merge> table(keys_, reinterpret_cast<Mapped*>(mapped_), size,
                                     static_cast<int>(capacity_for(keys)));
    table.clear();
    return table;
  }

  /// Inserts each column, with its term if there is a stream of them, and lists the new ones.
  template <class AnyTable, class... Terms>
  void insert_all(const Row& row, const AnyTable& table, Terms... terms) const {
    const auto insert = [&table, listed = sorted_](std::size_t, Index column, auto... term) {
      listed[table.size()] = column;  // the next one overwrites it unless it is new
      static_cast<void>(table.insert(column, term...));
    };
    walker_->for_each(row, insert, walker_->columns(), terms...);
  }

  /// Calls `visit(place, column)` for each entry of the row: those of `out`, or else the listed.
  template <class Column, class Visit>
  void for_each_entry(Output<Column> out, const Visit& visit) const {
    if constexpr (!Output<Column>::has_columns) cpu::sort_keys(sorted_, out.size);
    for (std::size_t place = 0; place < out.size; ++place) {
      out.set_column(place, sorted_[place]);
      visit(place, out.columns[place]);
    }
  }

  const TermWalker<Value, Index, Offset>* walker_;
  std::size_t capacity_;
  Key* keys_;
  std::byte* mapped_;
  Key* sorted_;
};

}  // namespace Keyfold::detail::host
