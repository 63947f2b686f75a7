#pragma once

#include <Keyfold/spgemm/detail/host/Accumulators.hpp>
#include <Keyfold/spgemm/detail/host/Capacities.hpp>
#include <Keyfold/spgemm/detail/host/Output.hpp>
#include <Keyfold/spgemm/detail/host/PackedList.hpp>
#include <Keyfold/spgemm/detail/host/Probe.hpp>
#include <Keyfold/spgemm/detail/host/Problem.hpp>
#include <Keyfold/spgemm/detail/host/Products.hpp>
#include <Keyfold/spgemm/detail/host/Scratch.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace Keyfold::detail::host {

/// All that one thread works with during one kernel, laid out in its scratch memory.
template <class Value, class Index, class Offset>
struct Tools {
  Problem<Index, Offset> problem;
  Products<Value, Index, Offset> products;
  Accumulators<Value, Index, Offset> accumulators;
  Probe<Index, Offset> probe;
  Index* row_columns;  ///< a row before its mask, or one of R·A
  Value* row_values;
  Place* places;  ///< room for the list of one periodic block
  PackedList<Value, Index, Offset> packed;

  Tools(const Problem<Index, Offset>& product, const Capacities& capacities, Scratch& scratch)
      : problem(product),
        products(problem.factors, capacities, scratch),
        accumulators(problem, products, capacities, scratch),
        probe(problem.factors, capacities, scratch),
        row_columns(scratch.take<Index>(capacities.holds_row ? capacities.widest : 0)),
        row_values(scratch.take<Value>(capacities.holds_row ? capacities.widest : 0)),
        places(scratch.take<Place>(capacities.places())),
        packed(problem.factors, capacities, scratch) {}

  // The members point to each other.
  Tools(const Tools&) = delete;
  Tools(Tools&&) = delete;
  Tools& operator=(const Tools&) = delete;
  Tools& operator=(Tools&&) = delete;
  ~Tools() = default;

  /// The rows of `task` from `first` up to `last` as one. Short rows are gathered into the streams'
  /// buffers all at once, which spares each a loop and a wait for its stores.
  template <class... Stream>
  [[nodiscard]] Row together(const Task& task, std::size_t first, std::size_t last,
                             Stream... stream) const {
    Row all = problem.rows(task, first, last);
    if (last > first + 1 && all.products <= block_products && products.is_better_gathered(all)) {
      all.gathered = static_cast<std::uint16_t>(products.gather(all, stream...));
    }
    return all;
  }

  /// Calls `visit(i, row)` for each of those rows. `start` is where they were gathered, if at all.
  template <class Visit>
  void for_each_row(const Task& task, std::size_t first, std::size_t last,
                    std::optional<std::uint16_t> start, const Visit& visit) const {
    for (std::size_t i = first; i < last; ++i) {
      Row row = problem.row(task, i);
      row.gathered = start;
      if (start) *start += row.products;
      visit(i, row);
    }
  }
};

}  // namespace Keyfold::detail::host
