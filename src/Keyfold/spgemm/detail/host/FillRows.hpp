#pragma once

#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/host/Blocks.hpp>
#include <Keyfold/spgemm/detail/host/FillBlock.hpp>
#include <Keyfold/spgemm/detail/host/Tools.hpp>

#include <type_traits>

namespace Keyfold::detail::host {

/// Fills a task's rows with nothing recorded.
template <class Value, class Column, class Offset, class Semiring>
struct FillRows {
  using Index = std::remove_const_t<Column>;

  Column* entries;
  Arithmetic<Value, Semiring> values;

  void operator()(Tools<Value, Index, Offset>& tools, const Task& task) const {
    const FillBlock<Value, Column, Offset> fill(tools, task, entries);
    BlockCutter(tools, task, Use::once).for_each([&](Block block) {
      if (block.period > 0) {
        fill.place(block, tools.places);
        fill.pack(block, tools.places);
        FillBlock<Value, const Index, Offset>(tools, task, entries)
            .sum(block, tools.places, values);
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

  void operator()(Tools<Value, Index, Offset>& tools, const Task& task) const {
    const FillBlock<Value, Index, Offset> fill(tools, task, entries);
    BlockCutter(tools, task, Use::once).for_each([&](const Block& block) {
      fill.place(block, nullptr);
    });
  }
};

}  // namespace Keyfold::detail::host
