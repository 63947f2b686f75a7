#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>

// How a pass over a matrix is shared among the threads of a CPU.

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace Keyfold::detail {

/// The least rows and entries in a part. A smaller one is not worth waking a thread for.
inline constexpr std::int64_t least_part_items = 4096;

template <class Index, class Offset>
std::int64_t part_count(const Pattern<Index, Offset>& pattern, std::int64_t threads) {
  const auto items =
      static_cast<std::int64_t>(pattern.rows) + static_cast<std::int64_t>(pattern.nnz);
  return std::clamp<std::int64_t>(items / least_part_items, 1, threads);
}

/// The rows, from the first up to the second, of one of `parts` that share rows and entries evenly.
template <class Index, class Offset>
std::pair<Index, Index> rows_of_part(const Pattern<Index, Offset>& pattern, std::int64_t part,
                                     std::int64_t parts) {
  const auto rows = static_cast<std::int64_t>(pattern.rows);
  const std::int64_t share = divide_up(rows + static_cast<std::int64_t>(pattern.nnz), parts);
  const auto row_after = [&](std::int64_t items) {
    const Offset* found =
        std::partition_point(pattern.row_map, pattern.row_map + rows, [&](const Offset& offset) {
          return (&offset - pattern.row_map) + static_cast<std::int64_t>(offset) < items;
        });
    return static_cast<Index>(found - pattern.row_map);
  };
  return {row_after(share * part), row_after(share * (part + 1))};
}

/// Calls `functor(part)` for each of `parts`, a thread to each, and waits for all.
template <class ExecutionSpace, class Functor>
void launch(const ExecutionSpace& exec, const char* label, std::int64_t parts,
            const Functor& functor) {
  Kokkos::parallel_for(label, range(exec, parts).set_chunk_size(1), functor);
  exec.fence(label);
}

/// As launch(), for an `exec` that is idle, but a single part runs on the calling thread: waking
/// the others takes longer than a step of a small product.
template <class ExecutionSpace, class Functor>
void launch_or_call(const ExecutionSpace& exec, const char* label, std::int64_t parts,
                    const Functor& functor) {
  if (parts == 1 && exec.concurrency() > 1) {
    functor(0);
  } else {
    launch(exec, label, parts, functor);
  }
}

}  // namespace Keyfold::detail
