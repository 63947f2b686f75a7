#pragma once

#include <Keyfold/backend/Arguments.hpp>
#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/Compiler.hpp>
#include <Keyfold/sparse/detail/Pattern.hpp>
#include <Keyfold/sparse/detail/Search.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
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

template <class ExecutionSpace, class T>
struct CountsToStarts {
  /// Items to a step. On a GPU, Kokkos spends far more on a step than on its items.
  static constexpr int grain = 8;

  T* items;
  std::int64_t size;

  [[nodiscard]] auto policy(const ExecutionSpace& exec) const {
    return range(exec, divide_up(size, grain));
  }

  KOKKOS_FUNCTION void operator()(std::int64_t step, std::int64_t& sum, bool final) const {
    const std::int64_t first = step * grain;
    T counts[grain];
    KEYFOLD_UNROLL
    for (int i = 0; i < grain; ++i) {
      counts[i] = first + i < size ? items[first + i] : 0;
    }
    KEYFOLD_UNROLL
    for (int i = 0; i < grain; ++i) {
      if (final && first + i < size) {
        items[first + i] = static_cast<T>(sum);
      }
      sum += static_cast<std::int64_t>(counts[i]);
    }
  }
};

/// Replaces each of `size` counts by the sum of those before it. It waits only if given a `total`.
template <class ExecutionSpace, class T, std::same_as<std::int64_t>... Total>
void counts_to_starts(const ExecutionSpace& exec, const std::string& label, T* items,
                      std::size_t size, Total&... total) {
  const CountsToStarts<ExecutionSpace, T> scan{items, static_cast<std::int64_t>(size)};
  Kokkos::parallel_scan(label, scan.policy(exec), scan, total...);
}

}  // namespace Keyfold::detail
