#pragma once

#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <limits>
#include <type_traits>

namespace Keyfold::detail::team {

/// One thread's merge of up to `Ways` sorted rows of B, with the cursors in registers.
///
/// Each row has a head, its next column. The least head is the next column of C, and all rows that
/// have it move on. The rows {1, 4} and {1, 2} give:
///
///     heads (1, 1)        column 1, with a term from each row
///     heads (4, 2)        column 2, with one from the second
///     heads (4, done)     column 4, with one from the first
///
/// So the columns come sorted, and each sum follows the order of A's row.
template <int Ways, class Index, class Offset>
class RowMerger {
 public:
  static constexpr Index done = std::numeric_limits<Index>::max();

  KOKKOS_FORCEINLINE_FUNCTION RowMerger(const Operands<Index, Offset>& operands, Offset begin,
                                        int length)
      : entries_(operands.b.entries) {
    KEYFOLD_UNROLL
    for (int way = 0; way < Ways; ++way) {
      const Index row = way < length ? operands.a.entries[begin + way] : 0;
      next_[way] = way < length ? operands.b.begin(row) : 0;
      stop_[way] = way < length ? operands.b.end(row) : 0;
    }
    KEYFOLD_UNROLL
    for (int way = 0; way < Ways; ++way) look(way);
  }

  /// The least column that is left, or `done`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index front() const {
    Index least = heads_[0];
    KEYFOLD_UNROLL
    for (int way = 1; way < Ways; ++way) least = Kokkos::min(least, heads_[way]);
    return least;
  }

  /// Moves past `column`, calling `use(way, load(entry of B))` for each row that has it, in order.
  template <class Load, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void pop(Index column, const Load& load, const Use& use) {
    bool hits[Ways];
    decltype(load(Offset{})) items[Ways] = {};
    KEYFOLD_UNROLL
    for (int way = 0; way < Ways; ++way) {
      hits[way] = heads_[way] == column;
      if (hits[way]) {
        items[way] = load(next_[way]++);
        look(way);
      }
    }
    KEYFOLD_UNROLL
    for (int way = 0; way < Ways; ++way)
      if (hits[way]) use(way, items[way]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void pop(Index column) {
    pop(column, [](Offset) { return false; }, [](int, bool) {});
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void look(int way) {
    heads_[way] = next_[way] < stop_[way] ? entries_[next_[way]] : done;
  }

  const Index* entries_;
  Offset next_[Ways];
  Offset stop_[Ways];
  Index heads_[Ways];
};

/// Calls `body(ways)` with a constant that covers the `length` of each lane.
template <class Lanes, class Body>
KOKKOS_FORCEINLINE_FUNCTION void with_enough_ways(int length, const Body& body) {
  const int longest = Lanes::max(length);
  if (longest > 3 * merge_ways / 4) {
    body(std::integral_constant<int, merge_ways>{});
  } else if (longest > merge_ways / 2) {
    body(std::integral_constant<int, 3 * merge_ways / 4>{});
  } else if (longest > 0) {
    body(std::integral_constant<int, merge_ways / 2>{});
  }
}

/// The entries in the calling lane's row. Lanes with no row to merge pass a length of zero.
template <class Lanes, class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION int count_merged(const Operands<Index, Offset>& operands, Offset begin,
                                             int length) {
  int nnz = 0;
  with_enough_ways<Lanes>(length, [&](auto ways) {
    RowMerger<decltype(ways)::value, Index, Offset> merger(operands, begin, length);
    for (Index column = merger.front(); column != merger.done; column = merger.front()) {
      merger.pop(column);
      ++nnz;
    }
  });
  return nnz;
}

}  // namespace Keyfold::detail::team
