#pragma once

#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/ColumnSet.hpp>
#include <Keyfold/spgemm/detail/team/analysis/TiledRows.hpp>
#include <Keyfold/spgemm/detail/team/terms/DealTerms.hpp>
#include <Keyfold/spgemm/detail/team/terms/Supernodes.hpp>
#include <Keyfold/spgemm/detail/team/terms/TermsInOrder.hpp>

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
    for_each_term<Lanes>(
        share, [&](Count i) { return segment_of(operands, entry(i)); },
        [&](Offset b) { return operands.b.entries[b]; },
        [&](Index column, Nothing, Count ordinal) { use(column, ordinal); });
  }

  /// Calls `use(column, term, ordinal)` for each term.
  template <class Arithmetic, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void terms(const Arithmetic& values, const Use& use) const {
    using Value = typename Arithmetic::value_type;
    for_each_term<Lanes>(
        share, [&](Count i) { return segment_of(operands, entry(i), values.a[entry(i)]); },
        [&](Offset b) { return Entry<Value>{values.b[b], operands.b.entries[b]}; },
        [&](const Entry<Value>& b, const Value& a, Count ordinal) {
          use(b.column, Arithmetic::rounded(a, b.value), ordinal);
        });
  }

  /// All lanes call `use(active, column)` in each step of for_each_step_in_order.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION bool columns_in_order(const Use& use) const {
    return for_each_step_in_order<Lanes>(
        share.length, [&](int i) { return segment_of(operands, entry(i)); },
        [&](Offset b, int) { return operands.b.entries[b]; },
        [&](bool active, Index column, Nothing, int) { return use(active, column); });
  }

  /// Likewise `use(active, column, term)`.
  template <class Arithmetic, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void terms_in_order(const Arithmetic& values, const Use& use) const {
    using Value = typename Arithmetic::value_type;
    for_each_step_in_order<Lanes>(
        share.length, [&](int i) { return segment_of(operands, entry(i), values.a[entry(i)]); },
        [&](Offset b, int) { return Entry<Value>{values.b[b], operands.b.entries[b]}; },
        [&](bool active, const Entry<Value>& b, const Value& a, int) {
          use(active, b.column, active ? Arithmetic::rounded(a, b.value) : Value{});
        });
  }

  /// Whether the row's first entries come in supernodes of two or more, on average.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_supernodes(
      const TiledRows<Index, Offset>& tiled) const {
    const int sample = Kokkos::min(share.length, int{Lanes::width});
    return tiled.tiles != nullptr &&
           2 * popcount(Lanes::ballot(Lanes::rank() < sample &&
                                      tiled.continues(operands.a, begin, Lanes::rank()))) >=
               sample;
  }

  /// Adds each term to `*sum_of(column)`, with sum_supernodes.
  template <class Arithmetic, class SumOf>
  KOKKOS_FORCEINLINE_FUNCTION void sum_by_supernodes(const Arithmetic& values,
                                                     const TiledRows<Index, Offset>& tiled,
                                                     const SumOf& sum_of) const {
    sum_supernodes(
        values, share.length,
        [&](int i) { return segment_of(operands, entry(i), values.a[entry(i)]); },
        [&](int i) { return tiled.continues(operands.a, begin, i); },
        [&](Offset b, int) { return operands.b.entries[b]; }, sum_of);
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
    for_each_term<Lanes>(
        share,
        [&](Count i) {
          const auto list = tiled.lists[operands.a.entries[entry(i)]];
          const bool known = tiled.continues(operands.a, begin, i);
          return Segment<Offset>{list.begin, static_cast<Offset>(known ? 0 : list.length)};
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
