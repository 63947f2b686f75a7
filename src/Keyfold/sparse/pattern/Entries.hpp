#pragma once

#include <Keyfold/backend/gpu/Machine.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/core/Search.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string>

// From a pattern's entries to their rows.

namespace Keyfold::detail {

/// The row that holds `entry`.
template <class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION Index row_of(const Pattern<Index, Offset>& pattern, Offset entry) {
  return first_at_least<Index, Offset>(pattern.row_map + 1, 0, pattern.rows, entry + 1);
}

/// Likewise, for an entry that is not before `row`. It is quick if the entry is in it or the next.
template <class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION Index row_of(const Pattern<Index, Offset>& pattern, Offset entry,
                                         Index row) {
  if (entry < pattern.end(row)) return row;
  return entry < pattern.end(row + 1) ? row + 1 : row_of(pattern, entry);
}

template <class ExecutionSpace, class Index, class Offset, class Body>
struct ForEachEntry {
  /// Entries that share one search for their row. More would spread a GPU's loads too far.
  static constexpr std::int64_t grain = is_cpu<ExecutionSpace> ? 4096 : 2;

  Pattern<Index, Offset> pattern;
  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t step) const {
    auto entry = static_cast<Offset>(step * grain);
    const auto end =
        static_cast<Offset>(Kokkos::min<std::int64_t>(step * grain + grain, pattern.nnz));
    for (Index row = row_of(pattern, entry); entry < end;) {
      row = row_of(pattern, entry, row);
      for (const Offset stop = Kokkos::min(pattern.end(row), end); entry < stop; ++entry) {
        body(row, entry);
      }
    }
  }
};

/// Calls `body(row, entry)` for each entry of a checked pattern, however uneven its rows are.
template <class ExecutionSpace, class Index, class Offset, class Body>
void for_each_entry(const ExecutionSpace& exec, const std::string& label,
                    const Pattern<Index, Offset>& pattern, const Body& body) {
  using Kernel = ForEachEntry<ExecutionSpace, Index, Offset, Body>;
  Kokkos::parallel_for(label, range(exec, divide_up<std::int64_t>(pattern.nnz, Kernel::grain)),
                       Kernel{pattern, body});
}

}  // namespace Keyfold::detail
