#pragma once

#include <Keyfold/spgemm/detail/host/Row.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace Keyfold::detail::host {

/// What a thread takes at a time: some whole rows of C, or a piece of one.
struct Task {
  std::size_t first = 0;  ///< the rows
  std::size_t last = 0;
  std::optional<Row> piece;
  bool heavy = false;  ///< it ends in a row that outweighs a task, and so should start early

  bool counted = false;
  std::size_t nnz = 0;
  std::size_t widest = 0;  ///< the most entries in one of its rows
  std::size_t offset = 0;  ///< of its first entry in C
};

/// How many of `threads` can be given a task that has rows; one at least.
inline std::int64_t most_workers(std::span<const Task> tasks, std::int64_t threads) {
  const auto has_rows = [](const Task& task) { return task.first < task.last; };
  return std::clamp<std::int64_t>(std::ranges::count_if(tasks, has_rows), 1, threads);
}

/// Whether a task is still to be done in the current kernel.
enum class Claim : std::uint8_t { open, heavy, taken };

}  // namespace Keyfold::detail::host
