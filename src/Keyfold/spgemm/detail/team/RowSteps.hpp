#pragma once

#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/team/Products.hpp>

#include <Kokkos_Core.hpp>

// A row is formed in a set of columns, BitmapColumns or HashedColumns:
//
//   clear(worker)
//   mark(column)             for each product that the set covers(column)
//   count(worker, sum)       when counting; or else
//   order(worker, columns)   writes the columns, sorted, and returns their number; and then
//   place(column)            is the position of a column among them

namespace Keyfold::detail::team {

template <class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION Share<Offset> whole_row(const Pattern<Index, Offset>& a, Index row) {
  return {a.begin(row), static_cast<int>(a.length(row))};
}

/// The calling lane group's share of a worker's row.
template <class Worker, class Offset>
KOKKOS_FORCEINLINE_FUNCTION Share<Offset> share_of(const Worker& worker, const Share<Offset>& whole,
                                                   int products) {
  if constexpr (Worker::is_team) {
    return whole.template split<Worker::lanes::width>(worker.part(), worker.parts(), products);
  } else {
    return whole;
  }
}

/// Marks the column of each product.
template <class Lanes, class Columns, class Index, class Offset, class Count>
KOKKOS_FORCEINLINE_FUNCTION void mark_columns(const Operands<Index, Offset>& operands,
                                              const Share<Offset, Count>& share,
                                              const Columns& columns) {
  for_each_product<Lanes>(
      operands, share, [&](const auto& product) { return operands.b.entries[product.b]; },
      [&](Index column) {
        if (columns.covers(column)) {
          columns.mark(column);
        }
      });
}

/// Clears `columns` and marks the worker's row in it.
template <class Worker, class Columns, class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION void mark_row(const Worker& worker,
                                          const Operands<Index, Offset>& operands,
                                          const Share<Offset>& share, const Columns& columns) {
  columns.clear(worker);
  mark_columns<typename Worker::lanes>(operands, share, columns);
  worker.barrier();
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
