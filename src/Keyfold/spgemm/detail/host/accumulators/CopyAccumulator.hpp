#pragma once

#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/terms/TermWalker.hpp>

#include <cstddef>

namespace Keyfold::detail::host {

/// The accumulator of a row that takes one sorted row of B: there is nothing to merge.
template <class Value, class Index, class Offset>
struct CopyAccumulator {
  const TermWalker<Value, Index, Offset>* walker;

  [[nodiscard]] std::size_t count(const Row& row) const { return row.terms; }

  template <class Column>
  void place(const Row& row, Output<Column> out, PlaceList list) const {
    const auto visit = [=](std::size_t i, Index column) {
      out.set_column(i, column);
      if (list.items != nullptr) list.set(i, i);
    };
    walker->for_each(row, visit, walker->columns());
  }

  template <class Column, class Math>
  KEYFOLD_INLINE_CALLEES void sum(const Row& row, Output<Column> out, const Math& values) const {
    const auto visit = [out, sums = values.c + out.begin](std::size_t i, Index column, Value term) {
      out.set_column(i, column);
      sums[i] = Math::add(Math::zero(), term);
    };
    walker->for_each(row, visit, walker->columns(), walker->terms(values));
  }
};

}  // namespace Keyfold::detail::host
