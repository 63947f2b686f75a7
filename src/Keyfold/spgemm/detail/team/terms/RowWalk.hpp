#pragma once

#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/ColumnSet.hpp>
#include <Keyfold/spgemm/detail/team/analysis/TiledRows.hpp>
#include <Keyfold/spgemm/detail/team/terms/DealTerms.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold::detail::team {

/// A lane group's share of one row.
template <class Lanes, class Index, class Offset, class Count = int>
struct RowWalk {
  const Operands<Index, Offset>& operands;
  Offset begin;  ///< of A's row
  Share<Count> share;

  /// Calls `use(column, ordinal)` for each term.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void columns(const Use& use) const {
    for_each_term<BalancedLanes, Lanes>(
        share, [&](Count i) { return segment_of(operands, entry(i)); },
        [&](Offset b) { return operands.b.entries[b]; },
        [&](Index column, Nothing, Count ordinal) { use(column, ordinal); });
  }

  /// Calls `use(column, term, ordinal)` for each term.
  template <template <class, class, class> class Order, class Arithmetic, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void terms(const Arithmetic& values, const Use& use) const {
    using Value = typename Arithmetic::value_type;
    for_each_term<Order, Lanes>(
        share, [&](Count i) { return segment_of(operands, entry(i), values.a[entry(i)]); },
        [&](Offset b) { return Entry<Value>{values.b[b], operands.b.entries[b]}; },
        [&](const Entry<Value>& b, const Value& a, Count ordinal) {
          use(b.column, Arithmetic::multiply(a, b.value), ordinal);
        });
  }

  /// Marks the row's columns, from B's tiles if there are any.
  template <ColumnSet<Index> Columns>
  KOKKOS_FORCEINLINE_FUNCTION void mark(Columns& set,
                                        const TiledRows<Index, Offset>& tiled = {}) const {
    const auto mark_tile = [&](const Tile<Index>& tile) {
      if (set.covers(tile.first)) set.mark(tile);
    };
    if (tiled.tiles == nullptr) {
      columns([&](Index column, Count) { mark_tile(Tile<Index>::of(column)); });
      return;
    }
    for_each_term<BalancedLanes, Lanes>(
        share,
        [&](Count i) {
          const auto list = tiled.lists[operands.a.entries[entry(i)]];
          return Segment<Offset>{list.begin, list.length};
        },
        [&](Offset b) { return tiled.tiles[b]; },
        [&](const Tile<Index>& tile, Nothing, Count) { mark_tile(tile); });
  }

  /// Clears `set` and marks the row in it, with all of the worker.
  template <class Worker, ColumnSet<Index> Columns>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Worker& worker, Columns& set,
                                          const TiledRows<Index, Offset>& tiled) const {
    set.clear(worker);
    mark(set, tiled);
    worker.barrier();
  }

 private:
  template <class Value>
  struct Entry {
    Value value;
    Index column;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Offset entry(Count i) const {
    return static_cast<Offset>(begin + i);
  }
};

}  // namespace Keyfold::detail::team
