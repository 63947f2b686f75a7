#pragma once

#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/host/phases/FillBlock.hpp>
#include <Keyfold/spgemm/detail/host/schedule/RowBlocks.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ThreadContext.hpp>

#include <type_traits>

namespace Keyfold::detail::host {

/// Fills a task's rows with nothing recorded.
template <class Value, class Column, class Offset, class Semiring>
struct FillRows {
  using Index = std::remove_const_t<Column>;

  Column* entries;
  Arithmetic<Value, Semiring> values;

  void operator()(ThreadContext<Value, Index, Offset>& context, const Task& task) const {
    const FillBlock<Value, Column, Offset> fill(context, task, entries);
    BlockCutter(context, task, Use::once).for_each([&](RowBlock block) {
      if (block.period > 0) {
        fill.place(block, context.places);
        fill.pack(block, context.places);
        FillBlock<Value, const Index, Offset>(context, task, entries)
            .sum(block, context.places, values);
      } else {
        fill.sum_directly(block, values);
      }
    });
  }
};

/// Writes the columns of a task's rows, and nothing else.
template <class Value, class Index, class Offset>
struct ListColumns {
  Index* entries;

  void operator()(ThreadContext<Value, Index, Offset>& context, const Task& task) const {
    const FillBlock<Value, Index, Offset> fill(context, task, entries);
    BlockCutter(context, task, Use::once).for_each([&](const RowBlock& block) {
      fill.place(block, nullptr);
    });
  }
};

}  // namespace Keyfold::detail::host
