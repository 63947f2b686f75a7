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
  Index* unmasked_columns;  ///< room for one row's
  Place* places;            ///< room for the list of one periodic block
  PackedList<Value, Index, Offset> packed;

  Tools(const Problem<Index, Offset>& product, const Capacities& capacities, Scratch& scratch)
      : problem(product),
        products(problem.factors, capacities, scratch),
        accumulators(problem, products, capacities, scratch),
        probe(problem.factors, capacities, scratch),
        unmasked_columns(scratch.take<Index>(capacities.masked ? capacities.widest : 0)),
        places(scratch.take<Place>(capacities.places())),
        packed(problem.factors, capacities, scratch) {}

  // The members point to each other.
  Tools(const Tools&) = delete;
  Tools(Tools&&) = delete;
  Tools& operator=(const Tools&) = delete;
  Tools& operator=(Tools&&) = delete;
  ~Tools() = default;

  /// Calls `visit(i, row)` for the rows of `task` from `first` up to `last`. Short rows are
  /// gathered into the streams' buffers all at once, which spares each a loop and a wait for its
  /// stores.
  template <class Visit, class... Stream>
  void for_each_row(const Task& task, std::size_t first, std::size_t last, const Visit& visit,
                    Stream... stream) const {
    std::optional<std::uint64_t> start;
    if constexpr (sizeof...(Stream) > 0) {
      const Row all = problem.rows(task, first, last);
      if (last > first + 1 && products.is_better_gathered(all)) {
        start = products.gather(all, stream...);
      }
    }
    for (std::size_t i = first; i < last; ++i) {
      Row row = problem.row(task, i);
      if (start) {
        row.gathered = static_cast<std::uint16_t>(*start);
        *start += row.products;
      }
      visit(i, row);
    }
  }
};

}  // namespace Keyfold::detail::host
