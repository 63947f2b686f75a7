#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/Compiler.hpp>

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
    for (int i = 0; i < grain; ++i) counts[i] = first + i < size ? items[first + i] : 0;
    KEYFOLD_UNROLL
    for (int i = 0; i < grain; ++i) {
      if (final && first + i < size) items[first + i] = static_cast<T>(sum);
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
