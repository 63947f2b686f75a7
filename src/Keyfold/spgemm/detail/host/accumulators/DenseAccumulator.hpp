#pragma once

#include <Keyfold/backend/cpu/Flags.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/DenseArrays.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/terms/TermWalker.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace Keyfold::detail::host {

/// The accumulator with an item for each column of the row's span. Scanning its flags is the sort.
template <class Value, class Index, class Offset>
struct DenseAccumulator {
  const TermWalker<Value, Index, Offset>* walker;
  DenseArrays<Value>* arrays;

  [[nodiscard]] KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES std::size_t count(
      const Row& row) const {
    std::size_t distinct = 0;
    const auto visit = [&distinct, is_new = IsNew(row, *arrays)](std::size_t, Index column) {
      distinct += is_new(column);
    };
    walker->for_each(row, visit, walker->columns());
    return distinct;
  }

  /// Whether the row that was counted last has `column`.
  [[nodiscard]] bool counted(const Row& row, std::uint64_t column) const {
    return row.low <= column && column < row.high &&
           Window(row).over<Place>(arrays->marks, 0)[column] == arrays->last_stamp();
  }

  /// Writes the `lengths` of gathered `rows`, given the terms of `each`.
  KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES void count_each(const Row& rows, Counts each,
                                                              Offset* lengths) const {
    const Index* column = walker->columns().buffer + walker->gather(rows, walker->columns());
    IsNew is_new(rows, *arrays, each.size());
    for (const std::uint32_t count : each) {
      Offset distinct = 0;
      for (const Index* end = column + count; column < end; ++column) distinct += is_new(*column);
      *lengths++ = distinct;
      ++is_new.stamp;
    }
  }

  template <class Column>
  KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES void place(const Row& row, Output<Column> out,
                                                         PlaceList list) const {
    if constexpr (!Output<Column>::has_columns) {
      const auto visit = [raise = Raise<true>(row, *arrays)](std::size_t, Index column) {
        raise(column);
      };
      walker->for_each(row, visit, walker->columns());
      out.size = find_entries<true>(row);
    }
    const ByColumn<Place> places = Window(row).over<Place>(arrays->marks, 0);
    for_each_entry(row, out, [=](std::size_t place, std::uint64_t column) {
      places[column] = static_cast<Place>(place);
    });
    if (list.items == nullptr) return;
    const auto look_up = [=](std::size_t i, Index column) { list.set(i, places[column]); };
    walker->for_each(row, look_up, walker->columns());
  }

  /// Returns the number of entries, which `out` need have right only if it has the columns.
  template <class Column, class Math>
  [[nodiscard]] KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES std::size_t sum(
      const Row& row, Output<Column> out, const Math& values) const {
    if constexpr (Output<Column>::has_columns) {
      add_terms(row, values, [](std::uint64_t) {});
    } else if (row.span() / ungrouped_span_per_term <= row.terms) {
      add_terms(row, values, Raise<false>(row, *arrays));
      out.size = find_entries<false>(row);
    } else {
      add_terms(row, values, Raise<true>(row, *arrays));
      out.size = find_entries<true>(row);
    }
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
  /// A column is new if its mark is older than its row's stamp.
  struct IsNew {
    Place stamp;
    ByColumn<Place> marks;

    IsNew(const Row& row, DenseArrays<Value>& from, std::size_t rows = 1)
        : stamp(from.next_stamps(rows)), marks(Window(row).over<Place>(from.marks, 0)) {}

    bool operator()(std::uint64_t column) const {
      return std::exchange(marks[column], stamp) < stamp;
    }
  };

  /// Raises the flag of a column and, if `Grouped`, that of its group.
  template <bool Grouped>
  struct Raise {
    ByColumn<cpu::Flag> items;
    ByColumn<cpu::Flag> groups;

    Raise(const Row& row, DenseArrays<Value>& from)
        : Raise(Window(row).first, from.flags(Window(row).size)) {}
    Raise(std::uint64_t first, cpu::FlagSet flags)
        : items(flags.items, first), groups(flags.groups, first / cpu::flag_step) {}

    void operator()(std::uint64_t column) const {
      items[column] = cpu::Flag::raised;
      if constexpr (Grouped) groups[column / cpu::flag_step] = cpu::Flag::raised;
    }
  };

  template <class Math, class Note>
  void add_terms(const Row& row, const Math& values, Note note) const {
    const ByColumn<Value> sums = Window(row).over(arrays->sums, Math::zero());
    const auto add = [sums, note](std::size_t, Index column, Value term) {
      sums[column] = Math::add(sums[column], term);
      note(column);
    };
    walker->for_each(row, add, walker->columns(), walker->terms(values));
  }

  /// Lists the flagged columns, and returns their number.
  template <bool Grouped>
  [[nodiscard]] std::size_t find_entries(const Row& row) const {
    const std::size_t size = Window(row).size;
    return arrays->flags(size).template take<Grouped>(size, arrays->found, arrays->found_groups) -
           arrays->found;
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
