#pragma once

#include <Keyfold/spgemm/detail/team/accumulators/ColumnBitmap.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/TileHashmap.hpp>
#include <Keyfold/spgemm/detail/team/schedule/RowTables.hpp>
#include <Keyfold/spgemm/detail/team/terms/RowWalk.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::team {

/// A row that is formed in global memory.
template <class Index>
struct WideRow {
  Index row;
  RowBounds<Index> bounds;
  std::int64_t length;  ///< of A's row
  std::size_t table;    ///< where its set of columns lies in the batch's memory
  int teams;            ///< a power of two
  int slots;            ///< of its hashmap, or zero for a bitmap
  int nnz;
};

template <class Index, class Offset>
struct ListWideRows {
  Pattern<Index, Offset> a;
  RowTables<Index> tables;
  Span<Index> no_columns;
  WideRow<Index>* rows;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const Index row = tables.listed(WorkerClass::wide, i);
    rows[i] = {row, {no_columns}, static_cast<std::int64_t>(a.length(row)), 0, 0, 0, 0};
  }
};

/// Finds the bounds of each wide row, with `teams` teams to a row.
template <class Index, class Offset>
struct MeasureWideRows {
  Operands<Index, Offset> operands;
  bool sorted;
  WideRow<Index>* rows;
  int teams;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    using lanes = typename Team::lanes;
    WideRow<Index>& wide = rows[team.index() / teams];
    const std::int64_t first = std::int64_t{team.index() % teams} * team.size();
    if (first >= wide.length) return;
    const auto mine =
        RowBounds<Index>::of(operands, operands.a.begin(wide.row), wide.length, first + team.rank(),
                             std::int64_t{teams} * team.size(), sorted);
    const RowBounds<Index> bounds{{lanes::min(mine.span.first), lanes::max(mine.span.last)},
                                  lanes::sum(mine.terms),
                                  lanes::max(mine.longest_row)};
    if (lanes::rank() == 0 && bounds.terms > 0) {
      Kokkos::atomic_min(&wide.bounds.span.first, bounds.span.first);
      Kokkos::atomic_max(&wide.bounds.span.last, bounds.span.last);
      Kokkos::atomic_add(&wide.bounds.terms, bounds.terms);
      Kokkos::atomic_max(&wide.bounds.longest_row, bounds.longest_row);
    }
  }
};

/// The teams of a row cannot meet at a barrier, so each step is a launch.
enum class WideStep : std::uint8_t { clear, mark, count, order, add };

/// All the threads that take one wide row. The end of the kernel is their barrier.
template <int Width>
struct WideWorker : WorkerBase<WideWorker<Width>, Width> {
  int own_part;
  int all_parts;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int part() const { return own_part; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int parts() const { return all_parts; }
  KOKKOS_FORCEINLINE_FUNCTION static void barrier() {}
};

/// One step for one batch of wide rows, with up to `teams` teams to a row.
template <class Index, class Offset, class Arithmetic>
struct StepWideRows {
  using Value = typename Arithmetic::value_type;
  static constexpr int near_slots = wide_scratch_slots;
  static constexpr int scratch_bytes =
      (near_slots * (sizeof(int) + sizeof(Value))) + Arena<>::alignment;

  Operands<Index, Offset> operands;
  RowTables<Index> tables;
  WideRow<Index>* rows;
  Arena<std::size_t> memory;
  int teams;
  WideStep step;
  Offset* row_map;
  Index* entries;
  Arithmetic values;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    WideRow<Index>& wide = rows[team.index() / teams];
    const int member = team.index() % teams;
    if (member >= wide.teams) return;
    auto table = memory;
    table.take<std::byte>(wide.table);
    if (wide.slots > 0) {
      run(team, member, wide, TileHashmap<Index>(table, wide.slots));
    } else {
      const auto words = static_cast<int>(ColumnBitmap<Index>::words_in(wide.bounds.span));
      run(team, member, wide, ColumnBitmap<Index, false>(table, wide.bounds.span, 0, words));
    }
  }

 private:
  template <class Team, ColumnSet<Index> Columns>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Team& team, int member, WideRow<Index>& wide,
                                       const Columns& columns) const {
    using lanes = typename Team::lanes;
    const WideWorker<lanes::width> all{
        {}, (member * team.parts()) + team.part(), wide.teams * team.parts()};
    const RowWalk<lanes, Index, Offset, std::int64_t> walk{
        operands, operands.a.begin(wide.row),
        split<lanes::width>(wide.length, all.part(), all.parts(), wide.bounds.terms,
                            wide.bounds.longest_row)};
    switch (step) {
      case WideStep::clear:
        columns.clear(all);
        if constexpr (Arithmetic::with_values) {
          all.for_each(wide.nnz,
                       [&](int i) { values.c[row_map[wide.row] + i] = Arithmetic::zero(); });
        }
        break;
      case WideStep::mark:
        walk.mark(columns);
        break;
      case WideStep::count: {
        RowCount sum;
        columns.count(all, sum);
        if (const int nnz = team.sum(sum.nnz); team.rank() == 0) {
          Kokkos::atomic_add(&wide.nnz, nnz);
          Kokkos::atomic_add(tables.chunk_sums + (wide.row / tables.chunk_rows), std::int64_t{nnz});
          Kokkos::atomic_add(row_map + wide.row, static_cast<Offset>(nnz));
        }
        break;
      }
      case WideStep::order:
        columns.order(team, nullptr);
        break;
      case WideStep::add:
        add(team, walk, columns, row_map[wide.row]);
        break;
    }
  }

  /// The terms bring their columns, since one team would take too long to write them all.
  template <class Team, class Walk, class Columns>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Team& team, const Walk& walk, const Columns& columns,
                                       Offset offset) const {
    if constexpr (Arithmetic::with_values) {
      // An entry with many terms would queue them at one address, so the first entries to come,
      // which most likely include it, are summed in scratch.
      using Add = typename Arithmetic::Add;
      auto scratch = team.scratch();
      const HashmapAccumulator<int, Value, Pow2Mask, Add> near(
          scratch.template take<int>(near_slots), scratch.template take<Value>(near_slots),
          scratch.template take<int>(1), near_slots);
      near.clear(team);
      walk.terms(values, [&](Index column, const Value& term, std::int64_t) {
        const int place = columns.place(column);
        const InsertResult result = near.try_insert(place, 1);
        if (result.slot != no_slot) {
          near.merge(result.slot, term);
        } else {
          merge_globally<Add>(values.c + offset + place, term);
        }
        if (entries != nullptr && result.status != InsertStatus::merged) {
          entries[offset + place] = column;
        }
      });
      team.barrier();
      team.for_each(near_slots, [&](int slot) {
        if (near.occupied(slot)) {
          merge_globally<Add>(values.c + offset + near.key(slot), near.value(slot));
        }
      });
    } else {
      walk.columns(
          [&](Index column, std::int64_t) { entries[offset + columns.place(column)] = column; });
    }
  }
};

}  // namespace Keyfold::detail::team
