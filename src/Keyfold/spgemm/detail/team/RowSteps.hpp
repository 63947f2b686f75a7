#pragma once

#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/team/Products.hpp>

#include <Kokkos_Core.hpp>

// A row is formed in a set of columns, BitmapColumns or HashedColumns:
//
//   clear(worker)
//   mark(column)             for each product that the set covers(column)
//   count(worker)            when counting; or else
//   order(worker, columns)   writes the columns, sorted, and returns their number; and then
//   place(column)            is the position of a column among them

namespace Keyfold::detail::team {

/// The worker's share of one row.
template <class Worker, class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION Share<Offset> share_of(const Worker& worker,
                                                   const Pattern<Index, Offset>& a, Index row,
                                                   int products) {
  const Share<Offset> whole{a.begin(row), static_cast<int>(a.length(row))};
  if constexpr (Worker::is_team) {
    return whole.template split<Worker::lanes::width>(worker.part(), worker.parts(), products);
  } else {
    return whole;
  }
}

/// Marks the column of each product, for as long as `go_on()`.
template <class Lanes, class Columns, class Index, class Offset, class Count, class GoOn>
KOKKOS_FORCEINLINE_FUNCTION void mark_columns(const Operands<Index, Offset>& operands,
                                              const Share<Offset, Count>& share,
                                              const Columns& columns, const GoOn& go_on) {
  for_each_product<Lanes>(
      operands, share, [&](const auto& product) { return operands.b.entries[product.b]; },
      [&](Index column) {
        if (columns.covers(column) && go_on()) {
          columns.mark(column);
        }
      });
}

template <class Lanes, class Columns, class Index, class Offset, class Count>
KOKKOS_FORCEINLINE_FUNCTION void mark_columns(const Operands<Index, Offset>& operands,
                                              const Share<Offset, Count>& share,
                                              const Columns& columns) {
  mark_columns<Lanes>(operands, share, columns, [] { return true; });
}

/// Adds each product to its place in `sums`.
template <class Lanes, class Columns, class Index, class Offset, class Count, class Arithmetic>
KOKKOS_FORCEINLINE_FUNCTION void add_products(const Operands<Index, Offset>& operands,
                                              const Share<Offset, Count>& share,
                                              const Columns& columns, const Arithmetic& values,
                                              typename Arithmetic::value_type* sums) {
  struct Term {
    Index column;
    typename Arithmetic::value_type a, b;
  };
  for_each_product<Lanes>(
      operands, share,
      [&](const auto& product) {
        return Term{operands.b.entries[product.b], values.a[product.a], values.b[product.b]};
      },
      [&](const Term& term) {
        if (columns.covers(term.column)) {
          merge_atomically<typename Arithmetic::Add>(sums + columns.place(term.column),
                                                     Arithmetic::multiply(term.a, term.b));
        }
      });
}

}  // namespace Keyfold::detail::team
