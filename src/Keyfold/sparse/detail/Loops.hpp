#pragma once

#include <Keyfold/backend/Arguments.hpp>
#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/sparse/detail/Pattern.hpp>
#include <Keyfold/sparse/detail/Search.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <string>

namespace Keyfold::detail {

template <class ExecutionSpace>
auto range(const ExecutionSpace& exec, std::integral auto count) {
  return Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>(
      exec, 0, static_cast<std::int64_t>(count));
}

template <class ExecutionSpace, class Index, class Offset, class Body>
struct ForEachEntry {
  /// Entries that share one search for their row. A GPU's neighbouring threads share it too.
  static constexpr std::int64_t grain = is_cpu<ExecutionSpace> ? 4096 : 1;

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

template <class T>
struct CountsToStarts {
  T* items;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum, bool final) const {
    const auto count = static_cast<std::int64_t>(items[i]);
    if (final) {
      items[i] = static_cast<T>(sum);
    }
    sum += count;
  }
};

/// Replaces each of `size` counts by the sum of those before it. Waits, and returns the total.
template <class ExecutionSpace, class T>
std::int64_t counts_to_starts(const ExecutionSpace& exec, const std::string& label, T* items,
                              std::integral auto size) {
  std::int64_t total = 0;
  Kokkos::parallel_scan(label, range(exec, size), CountsToStarts<T>{items}, total);
  return total;
}

}  // namespace Keyfold::detail
