#pragma once

#include <Keyfold/spgemm/detail/host/Output.hpp>
#include <Keyfold/spgemm/detail/host/Products.hpp>

#include <cstddef>

namespace Keyfold::detail::host {

/// The accumulator of a row that takes one sorted row of B: there is nothing to merge.
template <class Value, class Index, class Offset>
struct CopiedSet {
  const Products<Value, Index, Offset>* products;

  [[nodiscard]] std::size_t count(const Row& row) const { return row.products; }

  template <class Column>
  void place(const Row& row, Output<Column> out, PlaceList list) const {
    const auto visit = [=](std::size_t i, Index column) {
      out.set_column(i, column);
      if (list.items != nullptr) list.set(i, i);
    };
    products->for_each(row, visit, products->columns());
  }

  template <class Column, class Math>
  KEYFOLD_INLINE_CALLEES void sum(const Row& row, Output<Column> out, const Math& values) const {
    const auto visit = [out, sums = values.c + out.begin](std::size_t i, Index column, Value term) {
      out.set_column(i, column);
      sums[i] = Math::add(Math::zero(), term);
    };
    products->for_each(row, visit, products->columns(), products->terms(values));
  }
};

}  // namespace Keyfold::detail::host
