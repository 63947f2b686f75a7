#pragma once

#include <Keyfold/core/Arena.hpp>
#include <Keyfold/sparse/pattern/Inspect.hpp>
#include <Keyfold/spgemm/detail/team/analysis/RowShape.hpp>
#include <Keyfold/spgemm/detail/team/schedule/WorkerClass.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::team {

/// All that the host reads back of the symbolic phase.
template <class Index>
struct SymbolicCounters {
  PatternStats stats;  ///< of B, and the faults of A
  std::int64_t nnz = 0;
  std::uint32_t classes = 0;  ///< a bit for each WorkerClass that has a row to fill
  ListSizes<Index> to_count;
  ListSizes<Index> to_fill;
};

/// What the engine knows of each row. The lists serve first for counting, then for filling.
template <class Index>
struct RowTables {
  SymbolicCounters<Index>* counters = nullptr;
  RowShape<Index>* shapes = nullptr;  ///< of the listed rows: see shape_of
  Index* lists = nullptr;
  WorkerClass* classes = nullptr;
  std::int64_t* chunk_sums = nullptr;  ///< the entries in each chunk of rows
  std::size_t list_length = 0;
  std::int64_t chunk_rows = 0;
  bool few_entries = false;  ///< fewer in A than it has rows

  RowTables() = default;

  /// For `rows` in `chunks`, of which up to `listed` have terms.
  RowTables(HostArena& arena, std::size_t rows, std::size_t listed, std::size_t chunks)
      : counters(arena.take<SymbolicCounters<Index>>(1)),
        shapes(arena.take<RowShape<Index>>(listed)),
        lists(arena.take<Index>((listed_classes + 1) / 2 * listed)),
        classes(arena.take<WorkerClass>(rows)),
        chunk_sums(arena.take<std::int64_t>(chunks)),
        list_length(listed),
        chunk_rows(static_cast<std::int64_t>(divide_up(rows, chunks))),
        few_entries(listed < rows) {}

  /// A row with entries is known by its number or by its first entry, whichever are fewer.
  template <class Offset>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RowShape<Index>& shape_of(
      const Pattern<Index, Offset>& a, Index row) const {
    return few_entries ? shapes[a.begin(row)] : shapes[row];
  }

  /// Two lists share an array, from its two ends.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index& listed(WorkerClass kind, std::size_t i) const {
    const auto number = static_cast<std::size_t>(kind);
    return lists[((number / 2) * list_length) + (number % 2 == 0 ? i : list_length - 1 - i)];
  }

  /// Each lane of a group adds its row to the list of its class. Neighbours stay together.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void enlist(ListSizes<Index>& sizes, WorkerClass kind,
                                          Index row) const {
    std::uint32_t peers = 0;
    KEYFOLD_UNROLL
    for (int list = 0; list < listed_classes; ++list) {
      const std::uint32_t votes = Lanes::ballot(static_cast<int>(kind) == list);
      peers = static_cast<int>(kind) == list ? votes : peers;
    }
    const int leader = peers == 0 ? -1 : lowest_bit(peers);
    Index first = 0;
    if (leader == Lanes::rank()) {
      first = Kokkos::atomic_fetch_add(&sizes[kind], static_cast<Index>(popcount(peers)));
    }
    first = Lanes::from(first, leader);
    if (peers != 0) listed(kind, first + Lanes::count_before(peers)) = row;
  }
};

}  // namespace Keyfold::detail::team
