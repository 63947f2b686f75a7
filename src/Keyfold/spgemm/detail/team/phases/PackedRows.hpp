#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/spgemm/detail/team/analysis/CountHeuristic.hpp>
#include <Keyfold/spgemm/detail/team/schedule/Bundles.hpp>
#include <Keyfold/spgemm/detail/team/schedule/RowTables.hpp>
#include <Keyfold/spgemm/detail/team/terms/RowWalk.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

// The rows of meshes: each takes one row of B at a time into a table that its lanes share.

namespace Keyfold::detail::team {

template <class Index, class Value, class Merge = Sum>
using PackedTable = HashmapAccumulator<Index, Value, Pow2Mask, Merge, LanesTogether>;

/// Counts the packed rows. One that overfills its table, or meets a column twice in a step, is
/// listed for CountRows instead.
template <class Index, class Offset>
struct CountPackedRows {
  using Table = PackedTable<Index, void>;

  Operands<Index, Offset> operands;
  RowTables<Index> tables;
  ClassThresholds thresholds;
  RowChunks chunks;
  Offset* counts;  ///< a packed row's holds an estimate of its terms at first

  KOKKOS_FUNCTION static constexpr int capacity(int width) {
    return packed_entries_per_lane * Kokkos::min(2 * width, int{group_width});
  }

  void run(const auto& exec) const {
    launch_groups<resident_counting_bundles>(
        "Keyfold::spgemm::count_packed", exec, chunks.size(), *this,
        group_width / chunks.width * Table::bytes_for(capacity(chunks.width)));
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t chunk, Arena<> memory) const {
    using All = Lanes<group_width>;
    const PatternStats& stats = tables.counters->stats;
    if (stats.faults != 0) return;
    const bool sorted = stats.sorted();
    const std::int64_t number = chunks.row(chunk);
    const auto row = static_cast<Index>(number);
    const bool mine = number < chunks.rows && tables.classes[row] == WorkerClass::packed;
    const Offset begin = mine ? operands.a.begin(row) : 0;
    const int length = mine ? static_cast<int>(operands.a.length(row)) : 0;

    std::uint32_t left = 0;
    for_each_bundle(chunks.width, All::ballot(mine), [&](auto worker, int lane) {
      const int its_length = All::from(length, lane);
      const int nnz =
          count(worker, memory, All::from(begin, lane), lane < 0 ? 0 : its_length, sorted);
      const Index its_row = All::from(row, lane);
      if (lane >= 0 && nnz >= 0 && worker.rank() == 0) counts[its_row] = nnz;
      left |= nnz < 0 ? 1U << lane : 0;
    });

    left = All::bit_or(left);
    if (left == 0) return;
    WorkerClass kind = WorkerClass::empty;
    if ((left >> All::rank() & 1U) != 0) {
      kind = CountHeuristic<Index>(operands.b, stats)
                 .worker_for(counts[row], operands.b.columns, thresholds);
      tables.classes[row] = kind;
      counts[row] = 0;
    }
    tables.template enlist<All>(tables.counters->to_count, kind, row);
  }

 private:
  /// The row's entries, or -1.
  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int count(const Worker& worker, Arena<> memory,
                                                      Offset begin, int length, bool sorted) const {
    using lanes = typename Worker::lanes;
    constexpr int keys = capacity(lanes::width);
    constexpr int bytes = Table::bytes_for(keys);
    const Table table(memory.piece(lanes::index(), bytes).template take<std::byte>(bytes), keys);
    table.clear(worker);
    const RowWalk<lanes, Index, Offset> walk{operands, begin, {length}};
    const bool stopped = walk.columns_in_order([&](bool active, Index column) {
      const bool repeats = !sorted && repeats_in_step<lanes>(active, column);
      return table.insert(worker, active && !repeats, column).slot == no_slot && active;
    });
    // A long row is filled in wider steps, which have not been checked for repeats.
    const bool is_long = table.size() > packed_entries_per_lane * lanes::width;
    return stopped || (is_long && !sorted) ? -1 : table.size();
  }
};

/// Fills the packed rows of one `kind`.
template <class Index, class Offset, class Arithmetic>
struct FillPackedRows {
  Operands<Index, Offset> operands;
  const WorkerClass* classes;
  WorkerClass kind;
  RowChunks chunks;
  const Offset* row_map;
  Index* entries;
  Arithmetic values;

  void run(const auto& exec) const {
    // Some devices could not hold so many teams of the widest types.
    constexpr int resident = row_bytes(group_width) <= int{most_bundle_bytes}
                                 ? resident_filling_bundles
                                 : 2 * resident_teams;
    launch_groups<resident>("Keyfold::spgemm::fill_packed", exec, chunks.size(), *this,
                            group_width / chunks.width * row_bytes(chunks.width));
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t chunk, Arena<> memory) const {
    using All = Lanes<group_width>;
    const std::int64_t number = chunks.row(chunk);
    const auto row = static_cast<Index>(number);
    const bool mine = number < chunks.rows && classes[row] == kind;
    const Row own =
        mine ? Row{operands.a.begin(row), row_map[row], static_cast<int>(operands.a.length(row))}
             : Row{};
    for_each_bundle(chunks.width, All::ballot(mine), [&](auto worker, int lane) {
      Row taken = All::from(own, lane);
      taken.length = lane < 0 ? 0 : taken.length;
      fill(worker, taken, memory);
    });
  }

 private:
  struct Row {
    Offset begin = 0;   ///< in A
    Offset offset = 0;  ///< in C
    int length = 0;
  };

  template <class Math>
  struct TableOf {
    using type = PackedTable<Index, void>;
  };
  template <class Value, class Semiring>
  struct TableOf<detail::Arithmetic<Value, Semiring>> {
    using type = PackedTable<Index, Value, typename Semiring::Add>;
  };
  using Table = typename TableOf<Arithmetic>::type;

  /// A row's table, and its sorted columns.
  KOKKOS_FUNCTION static constexpr int row_bytes(int lanes) {
    const int capacity = packed_entries_per_lane * lanes;
    return static_cast<int>(Table::bytes_for(capacity) + (capacity * sizeof(Index)));
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void fill(const Worker& worker, const Row& row,
                                        Arena<> memory) const {
    using lanes = typename Worker::lanes;
    constexpr int capacity = packed_entries_per_lane * lanes::width;
    constexpr int bytes = row_bytes(lanes::width);
    memory = memory.piece(lanes::index(), bytes);
    auto* const sorted = memory.take<Index>(capacity);
    const Table table(memory.take<std::byte>(memory.left()), capacity);
    table.clear(worker);
    const RowWalk<lanes, Index, Offset> walk{operands, row.begin, {row.length}};
    const auto insert = [&](bool active, Index column, const auto&... term) {
      static_cast<void>(table.insert(worker, active, column, term...));
    };
    if constexpr (Arithmetic::with_values) {
      walk.terms_in_order(values, insert);
    } else {
      walk.columns_in_order(insert);
    }
    worker.for_each(table.extract_sorted(worker, sorted), [&](int i) {
      if (entries != nullptr) entries[row.offset + i] = sorted[i];
      if constexpr (Arithmetic::with_values)
        values.c[row.offset + i] = table.value(table.find(sorted[i]));
    });
  }
};

}  // namespace Keyfold::detail::team
