#pragma once

#include <Keyfold/core/Workers.hpp>
#include <Keyfold/spgemm/detail/team/analysis/FillHeuristic.hpp>
#include <Keyfold/spgemm/detail/team/schedule/RowTables.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// The two halves of the scan that turns counts into C's row map, a team to a chunk of rows. With
// the first half folded into classifying, it takes a quarter of Kokkos::parallel_scan's time.

namespace Keyfold::detail::team {

/// Gives each counted row a class for filling, and adds up the entries of all but the wide rows.
template <class Index, class Offset, class Value>
struct ClassifyRows {
  Pattern<Index, Offset> a;
  RowTables<Index> tables;
  ClassThresholds thresholds;
  Offset* counts;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    if (tables.counters->stats.faults != 0) return;
    auto& counters = *tables.counters;
    std::int64_t nnz = 0;
    std::uint32_t classes = 0;
    const std::int64_t first = team.index() * tables.chunk_rows;
    const std::int64_t end = Kokkos::min<std::int64_t>(first + tables.chunk_rows, a.rows);
    for_each_row<Index>(team, first, end, team.size(), [&](bool active, Index row) {
      WorkerClass kind = active ? tables.classes[row] : WorkerClass::empty;
      int count = active ? static_cast<int>(counts[row]) : 0;
      if (kind < WorkerClass::wide) {
        kind = count == 0
                   ? WorkerClass::empty
                   : FillHeuristic<Index, Value>{tables.shape_of(a, row), count}.smallest_class(
                         thresholds);
      }
      if (kind == WorkerClass::packed && count > packed_entries_per_lane * thresholds.packed_width)
        kind = WorkerClass::packed_long;
      if (kind == WorkerClass::wide) counts[row] = count = 0;
      tables.template enlist<typename Team::lanes>(counters.to_fill, kind, row);
      nnz += count;
      if (active) tables.classes[row] = kind;
      classes |= 1U << static_cast<unsigned>(kind);
    });
    nnz = team.sum(nnz);
    classes = team.combine(Team::lanes::bit_or(classes),
                           [](std::uint32_t& x, std::uint32_t y) { x |= y; });
    if (team.rank() == 0) {
      tables.chunk_sums[team.index()] = nnz;
      Kokkos::atomic_add(&counters.nnz, nnz);
      Kokkos::atomic_or(&counters.classes, classes);
    }
  }
};

/// Turns the counts into offsets, in place.
template <class Index, class Offset>
struct CountsToOffsets {
  Index rows;
  RowTables<Index> tables;
  Offset* counts;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    Offset before = 0;
    team.for_each(team.index(),
                  [&](int chunk) { before += static_cast<Offset>(tables.chunk_sums[chunk]); });
    before = team.sum(before);
    const std::int64_t first = team.index() * tables.chunk_rows;
    const auto size = static_cast<int>(Kokkos::min<std::int64_t>(tables.chunk_rows, rows - first));
    Offset* chunk = counts + first;
    before += scan<true>(
        team, size, [&](int i) { return chunk[i]; }, [](Offset count) { return count; },
        [&](int i, Offset, Offset within) { chunk[i] = before + within; });
    if (team.index() == team.teams() - 1 && team.rank() == 0) chunk[size] = before;
  }
};

}  // namespace Keyfold::detail::team
