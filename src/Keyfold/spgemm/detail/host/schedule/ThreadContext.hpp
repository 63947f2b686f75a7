#pragma once

#include <Keyfold/spgemm/detail/host/accumulators/Accumulators.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/analysis/RowAnalysis.hpp>
#include <Keyfold/spgemm/detail/host/masked/MaskMatcher.hpp>
#include <Keyfold/spgemm/detail/host/reuse/PackedList.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ScratchSizes.hpp>
#include <Keyfold/spgemm/detail/host/terms/TermWalker.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace Keyfold::detail::host {

/// All that one thread works with during one kernel, laid out in its scratch memory.
template <class Value, class Index, class Offset>
struct ThreadContext {
  RowAnalysis<Index, Offset> analysis;
  TermWalker<Value, Index, Offset> walker;
  Accumulators<Value, Index, Offset> accumulators;
  MaskMatcher<Index, Offset> matcher;
  Index* row_columns;  ///< a row before its mask, or one of R·A
  Value* row_values;
  Place* places;  ///< room for the list of one periodic block
  PackedList<Value, Index, Offset> packed;

  ThreadContext(const RowAnalysis<Index, Offset>& known, const ScratchSizes& sizes,
                HostArena& arena)
      : analysis(known),
        walker(analysis.factors, sizes, arena),
        accumulators(analysis, walker, sizes, arena),
        matcher(analysis.factors, sizes, arena),
        row_columns(arena.take<Index>(sizes.holds_row ? sizes.widest : 0)),
        row_values(arena.take<Value>(sizes.holds_row ? sizes.widest : 0)),
        places(arena.take<Place>(sizes.places())),
        packed(analysis.factors, sizes, arena) {}

  // The members point to each other.
  ThreadContext(const ThreadContext&) = delete;
  ThreadContext(ThreadContext&&) = delete;
  ThreadContext& operator=(const ThreadContext&) = delete;
  ThreadContext& operator=(ThreadContext&&) = delete;
  ~ThreadContext() = default;

  /// The rows of `task` from `first` up to `last` as one. Short rows are gathered into the streams'
  /// buffers all at once, which spares each a loop and a wait for its stores.
  template <class... Stream>
  [[nodiscard]] Row together(const Task& task, std::size_t first, std::size_t last,
                             Stream... stream) const {
    Row all = analysis.rows(task, first, last);
    if (last > first + 1 && all.terms <= block_terms && walker.is_better_gathered(all)) {
      all.gathered = static_cast<std::uint16_t>(walker.gather(all, stream...));
    }
    return all;
  }

  /// Calls `visit(i, row)` for each of those rows. `start` is where they were gathered, if at all.
  template <class Visit>
  void for_each_row(const Task& task, std::size_t first, std::size_t last,
                    std::optional<std::uint16_t> start, const Visit& visit) const {
    for (std::size_t i = first; i < last; ++i) {
      Row row = analysis.row(task, i);
      row.gathered = start;
      if (start) *start += row.terms;
      visit(i, row);
    }
  }
};

}  // namespace Keyfold::detail::host
