#pragma once

#include <Keyfold/spgemm/detail/team/analysis/FillHeuristic.hpp>
#include <Keyfold/spgemm/detail/team/schedule/RowTables.hpp>
#include <Keyfold/spgemm/detail/team/schedule/WorkItems.hpp>
#include <Keyfold/spgemm/detail/team/terms/RowWalk.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold::detail::team {

/// Writes the columns, the values or both of the listed rows, one item to a team.
template <class Index, class Offset, class Arithmetic>
struct FillRows {
  using Value = typename Arithmetic::value_type;

  Operands<Index, Offset> operands;
  bool sorted;    ///< whether B is
  bool in_order;  ///< whether lane groups must sum in order where they can
  TiledRows<Index, Offset> tiled;
  RowTables<Index> tables;
  ClassThresholds thresholds;
  ListSizes<Index> sizes;
  const Offset* row_map;
  Index* entries;
  Arithmetic values;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const WorkItem<Index> item = WorkItems<Index>{sizes}[team.index()];
    // SumInOrder writes the values of these rows afterwards.
    if (entries == nullptr && in_order && !sums_in_order(item.kind, sorted)) return;
    const int group = item.kind <= WorkerClass::group ? team.part() : 0;
    const int worker = item.kind < WorkerClass::group ? narrow_index(group) : group;
    const Row row =
        worker < item.count ? counted_row(tables.listed(item.kind, item.first + worker)) : Row{};
    if (item.kind == WorkerClass::narrow) {
      by_sorting(NarrowWorker{}, team.scratch().piece(worker, thresholds.narrow_bytes()), row);
    } else if (item.kind != WorkerClass::group) {
      by(row.fit.method_of(WorkerClass::team, thresholds), team, team.scratch(), row);
    } else if (worker < item.count) {
      by(row.fit.method_of(WorkerClass::group, thresholds), GroupWorker{},
         team.scratch().piece(worker, thresholds.group_bytes()), row);
    }
  }

 private:
  using Fit = FillHeuristic<Index, Value>;

  /// Narrow groups move in step, so one with no row fills an empty one.
  struct Row {
    Fit fit;
    Offset begin;  ///< in A
    int length;
    Offset offset;  ///< in C
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Row counted_row(Index row) const {
    const Offset offset = row_map[row];
    return {{tables.shape_of(operands.a, row), static_cast<int>(row_map[row + 1] - offset)},
            operands.a.begin(row),
            static_cast<int>(operands.a.length(row)),
            offset};
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T* from(T* array, Offset offset) {
    return array == nullptr ? nullptr : array + offset;
  }

  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto walk_of(const Worker& worker,
                                                         const Row& row) const {
    return RowWalk<typename Worker::lanes, Index, Offset>{
        operands, row.begin, share_of(worker, row.length, row.fit.shape.terms)};
  }

  /// Adds each term to `*sum_of(column)`, in scratch, if its column is `wanted`.
  template <class Worker, class Walk, class Wanted, class SumOf>
  KOKKOS_FORCEINLINE_FUNCTION void add_terms(const Row& row, const Walk& walk, const Wanted& wanted,
                                             const SumOf& sum_of) const {
    using lanes = typename Worker::lanes;
    // One row of B at a time needs no atomics, and pays if it keeps half the lanes busy.
    if (!Worker::is_team && sorted &&
        (in_order || 2 * row.fit.shape.terms >= row.length * lanes::width)) {
      walk.terms_in_order(values, [&](bool active, Index column, const Value& term) {
        if (active) {
          Value* sum = sum_of(column);
          *sum = Arithmetic::add(*sum, term);
        }
        lanes::barrier();
      });
    } else {
      walk.terms(values, [&](Index column, const Value& term, int) {
        if (wanted(column)) merge_atomically<typename Arithmetic::Add>(sum_of(column), term);
      });
    }
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void by(Method method, const Worker& worker, Arena<> memory,
                                      const Row& row) const {
    if (method == Method::sort) {
      by_sorting(worker, memory, row);
    } else if (method == Method::sums) {
      by_summing(worker, memory, row);
    } else if (method == Method::hashmap) {
      by_hashmap(worker, memory, row);
    } else {
      by_bitmap(worker, memory, row);
    }
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void by_sorting(const Worker& worker, Arena<> memory,
                                              const Row& row) const {
    SortedTerms<Index, Value>::fill(worker, memory, operands, row.begin, row.length, row.fit.shape,
                                    values, from(entries, row.offset), from(values.c, row.offset));
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void by_summing(const Worker& worker, Arena<> memory,
                                              const Row& row) const {
    const auto walk = walk_of(worker, row);
    const auto visit = [&](const auto& sum_of) {
      if constexpr (Arithmetic::with_values) {
        add_terms<Worker>(row, walk, [](Index) { return true; }, sum_of);
      } else {
        walk.columns([&](Index column, int) { sum_of(column); });
      }
    };
    SumHashmap<Index, Value>::template fill<Arithmetic>(
        worker, memory, row.fit.nnz, visit, from(entries, row.offset), from(values.c, row.offset));
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void by_hashmap(const Worker& worker, Arena<> memory,
                                              const Row& row) const {
    const TileHashmap<Index> set(memory, row.fit.slots(memory.left()));
    fill(worker, memory, row, set, row.offset);
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void by_bitmap(const Worker& worker, Arena<> memory,
                                             const Row& row) const {
    const auto words = static_cast<int>(row.fit.words());
    const int most = Fit::window(memory.left());
    const int window =
        Worker::is_team && words > most ? divide_up(words, divide_up(words, most)) : words;
    Offset offset = row.offset;
    int first = 0;
    KEYFOLD_DO_NOT_UNROLL
    do {
      Arena<> rest = memory;
      const ColumnBitmap<Index> set(rest, row.fit.shape.span, first,
                                    Kokkos::min(window, words - first));
      offset += fill(worker, rest, row, set, offset);
      first += window;
    } while (Worker::is_team && first < words);
  }

  /// Fills as much of the row as `set` covers, and returns the number of entries.
  template <class Worker, ColumnSet<Index> Columns>
  KOKKOS_FORCEINLINE_FUNCTION int fill(const Worker& worker, Arena<> spare, const Row& row,
                                       const Columns& set, Offset offset) const {
    const auto walk = walk_of(worker, row);
    walk.gather(worker, set, tiled);
    if constexpr (Arithmetic::with_values) {
      return sum_row(worker, spare, row, walk, set, offset);
    } else {
      return set.order(worker, entries + offset);
    }
  }

  template <class Worker, class Walk, class Columns>
  KOKKOS_FORCEINLINE_FUNCTION int sum_row(const Worker& worker, Arena<> spare, const Row& row,
                                          const Walk& walk, const Columns& set,
                                          Offset offset) const {
    // Reading columns off a sparse bitmap leaves most lanes idle: the terms bring them instead.
    const bool stage_columns =
        Worker::is_team && Columns::is_bitmap && entries != nullptr &&
        row.fit.nnz * int{sizeof(Value) + sizeof(Index)} + 2 * Arena<>::alignment <= spare.left();
    const int nnz = set.order(worker, stage_columns ? nullptr : from(entries, offset));
    Value* out = values.c + offset;
    if (Worker::is_team && nnz * int{sizeof(Value)} > spare.left()) {
      for_each_then_barrier(worker, nnz, [&](int i) { out[i] = Arithmetic::zero(); });
      walk.terms(values, [&](Index column, const Value& term, int) {
        if (set.covers(column)) {
          merge_globally<typename Arithmetic::Add>(out + set.place(column), term);
        }
      });
      return nnz;
    }
    auto* sums = spare.take<Value>(nnz);
    auto* columns = spare.take<Index>(stage_columns ? nnz : 0);
    for_each_then_barrier(worker, nnz, [&](int i) { sums[i] = Arithmetic::zero(); });
    const auto sum_of = [&](Index column) {
      const int place = set.place(column);
      if (stage_columns) columns[place] = column;
      return sums + place;
    };
    if (!Worker::is_team && sorted && walk.has_supernodes(tiled)) {
      walk.sum_by_supernodes(values, tiled, sum_of);
    } else {
      add_terms<Worker>(
          row, walk, [&](Index column) { return !Worker::is_team || set.covers(column); }, sum_of);
    }
    worker.barrier();
    worker.for_each(nnz, [&](int i) {
      out[i] = sums[i];
      if (stage_columns) entries[offset + i] = columns[i];
    });
    return nnz;
  }
};

}  // namespace Keyfold::detail::team
