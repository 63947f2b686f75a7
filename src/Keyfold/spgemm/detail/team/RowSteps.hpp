#pragma once

#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/team/Products.hpp>
#include <Keyfold/spgemm/detail/team/TiledRows.hpp>

#include <Kokkos_Core.hpp>

// A row is formed in a set of columns, BitmapColumns or HashedColumns:
//
//   clear(worker)
//   mark(tile)               for each tile that the set covers(column)
//   count(worker, sum)       when counting; or else
//   order(worker, columns)   writes the columns, sorted, and returns their number; and then
//   place(column)            is the position of a column among them

namespace Keyfold::detail::team {

/// A lane group's share of one row.
template <class Lanes, class Index, class Offset, class Count = int>
struct RowWalk {
  const Operands<Index, Offset>& operands;
  Offset begin;  ///< of A's row
  Share<Count> share;

  /// Calls `use(column, ordinal)` for each product.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void columns(const Use& use) const {
    for_each_product<Packed, Lanes>(
        share, [&](Count i) { return segment_of(operands, entry(i)); },
        [&](Offset b) { return operands.b.entries[b]; },
        [&](Index column, Nothing, Count ordinal) { use(column, ordinal); });
  }

  /// Calls `use(column, product, ordinal)` for each product.
  template <template <class, class, class> class Order, class Arithmetic, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void terms(const Arithmetic& values, const Use& use) const {
    using Value = typename Arithmetic::value_type;
    for_each_product<Order, Lanes>(
        share, [&](Count i) { return segment_of(operands, entry(i), values.a[entry(i)]); },
        [&](Offset b) { return Entry<Value>{values.b[b], operands.b.entries[b]}; },
        [&](const Entry<Value>& b, const Value& a, Count ordinal) {
          use(b.column, Arithmetic::multiply(a, b.value), ordinal);
        });
  }

  /// Marks the row's columns, from B's tiles if there are any.
  template <class Columns>
  KOKKOS_FORCEINLINE_FUNCTION void mark(Columns& set,
                                        const TiledRows<Index, Offset>& tiled = {}) const {
    const auto mark_tile = [&](const Tile<Index>& tile) {
      if (set.covers(tile.first)) {
        set.mark(tile);
      }
    };
    if (tiled.tiles == nullptr) {
      columns([&](Index column, Count) { mark_tile(Tile<Index>::of(column)); });
      return;
    }
    for_each_product<Packed, Lanes>(
        share,
        [&](Count i) {
          const auto list = tiled.lists[operands.a.entries[entry(i)]];
          return Segment<Offset>{list.begin, list.length};
        },
        [&](Offset b) { return tiled.tiles[b]; },
        [&](const Tile<Index>& tile, Nothing, Count) { mark_tile(tile); });
  }

  /// Clears `set` and marks the row in it, with all of the worker.
  template <class Worker, class Columns>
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
