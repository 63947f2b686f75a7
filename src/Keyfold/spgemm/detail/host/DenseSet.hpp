#pragma once

#include <Keyfold/backend/cpu/Flags.hpp>
#include <Keyfold/spgemm/detail/host/DenseArrays.hpp>
#include <Keyfold/spgemm/detail/host/Output.hpp>
#include <Keyfold/spgemm/detail/host/Products.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// The accumulator with an item for each column of the row's span. Scanning its flags is the sort.
template <class Value, class Index, class Offset>
struct DenseSet {
  const Products<Value, Index, Offset>* products;
  DenseArrays<Value>* arrays;

  /// A column is new if its mark is older than this row's stamp.
  [[nodiscard]] KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES std::size_t count(
      const Row& row) const {
    const Place stamp = arrays->next_stamp();
    const ByColumn<Place> marks = Window(row).over<Place>(arrays->marks, 0);
    std::size_t distinct = 0;
    const auto visit = [&distinct, marks, stamp](std::size_t, Index column) {
      distinct += marks[column] < stamp;
      marks[column] = stamp;
    };
    products->for_each(row, visit, products->columns());
    return distinct;
  }

  template <class Column>
  KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES void place(const Row& row, Output<Column> out,
                                                         PlaceList list) const {
    if constexpr (!Output<Column>::has_columns) {
      const auto visit = [raise = Raise(row, *arrays)](std::size_t, Index column) {
        raise(column);
      };
      products->for_each(row, visit, products->columns());
    }
    out.size = find_entries(row, out);
    const ByColumn<Place> places = Window(row).over<Place>(arrays->marks, 0);
    for_each_entry(row, out, [=](std::size_t place, std::uint64_t column) {
      places[column] = static_cast<Place>(place);
    });
    if (list.items == nullptr) return;
    const auto look_up = [=](std::size_t i, Index column) { list.set(i, places[column]); };
    products->for_each(row, look_up, products->columns());
  }

  /// Returns the number of entries, which `out` need have right only if it has the columns.
  template <class Column, class Math>
  [[nodiscard]] KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES std::size_t sum(
      const Row& row, Output<Column> out, const Math& values) const {
    const ByColumn<Value> sums = Window(row).over(arrays->sums, Math::zero());
    const auto add = [sums, raise = Raise(row, *arrays)](std::size_t, Index column, Value term) {
      sums[column] = Math::add(sums[column], term);
      if constexpr (!Output<Column>::has_columns) raise(column);
    };
    products->for_each(row, add, products->columns(), products->terms(values));
    out.size = find_entries(row, out);
    take_sums(row, out, values);
    return out.size;
  }

  /// Moves the row's sums to C.
  template <class Column, class Math>
  void take_sums(const Row& row, Output<Column> out, const Math& values) const {
    const ByColumn<Value> sums = Window(row).over(arrays->sums, Math::zero());
    for_each_entry(row, out,
                   [sums, to = values.c + out.begin](std::size_t place, std::uint64_t column) {
                     to[place] = sums[column];
                     sums[column] = Math::zero();
                   });
  }

 private:
  /// Raises the flag of a column.
  struct Raise {
    ByColumn<cpu::Flag> items;
    ByColumn<cpu::Flag> groups;

    Raise(const Row& row, DenseArrays<Value>& from)
        : Raise(Window(row).first, from.flags(Window(row).size)) {}
    Raise(std::uint64_t first, cpu::FlagSet flags)
        : items(flags.items, first), groups(flags.groups, first / cpu::flag_step) {}

    void operator()(std::uint64_t column) const {
      items[column] = cpu::Flag::raised;
      groups[column / cpu::flag_step] = cpu::Flag::raised;
    }
  };

  /// Lists the flagged columns, unless `out` has the columns, and returns their number.
  template <class Column>
  [[nodiscard]] std::size_t find_entries(const Row& row, Output<Column> out) const {
    if (out.has_columns) return out.size;
    const std::size_t size = Window(row).size;
    return arrays->flags(size).take(size, arrays->found, arrays->found_groups) - arrays->found;
  }

  /// Calls `visit(place, column)` for each entry of the row: those of `out`, or else the listed.
  template <class Column, class Visit>
  void for_each_entry(const Row& row, Output<Column> out, Visit visit) const {
    const Window window(row);
    cpu::unrolled(out.size, [=, found = arrays->found](std::size_t place) {
      const std::uint64_t column =
          out.has_columns ? out.columns[place] : window.first + found[place];
      out.set_column(place, column);
      visit(place, column);
    });
  }
};

}  // namespace Keyfold::detail::host
