#pragma once

#include <Keyfold/spgemm/detail/host/schedule/Task.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace Keyfold::detail::host {

/// Whether a task is still to be done in the current kernel.
enum class Claim : std::uint8_t { open, heavy, taken };

/// Shares tasks among workers. A worker takes the heavy ones first, then its own stretch of the
/// others, and then what is left at the end of its neighbours'. So it mostly keeps to the same
/// memory from one kernel to the next, and two workers seldom fault on one huge page, which both
/// would then have to clear.
struct TaskScheduler {
  std::span<Task> tasks;
  std::atomic<Claim>* claims = nullptr;  ///< one for each task

  /// How many of `threads` can be given a task that has rows; one at least.
  [[nodiscard]] std::int64_t most_workers(std::int64_t threads) const {
    const auto has_rows = [](const Task& task) { return task.first < task.last; };
    return std::clamp<std::int64_t>(std::ranges::count_if(tasks, has_rows), 1, threads);
  }

  /// Makes every task that has rows free to take.
  void open() const {
    for (std::size_t t = 0; t < tasks.size(); ++t) {
      const Claim claim = tasks[t].heavy ? Claim::heavy : Claim::open;
      claims[t].store(tasks[t].first < tasks[t].last ? claim : Claim::taken,
                      std::memory_order_relaxed);
    }
  }

  /// Calls `visit(task)` for each task that `worker`, one of `workers`, gets.
  template <class Visit>
  void take(std::int64_t worker, std::int64_t workers, const Visit& visit) const {
    const std::size_t count = tasks.size();
    const std::size_t first = count * worker / workers;
    const std::size_t own = (count * (worker + 1) / workers) - first;
    for (const Claim wanted : {Claim::heavy, Claim::open}) {
      for (std::size_t step = 0; step < count; ++step) {
        std::size_t t = first + (step < own ? step : count - 1 - (step - own));
        t -= t >= count ? count : 0;
        if (claims[t].load(std::memory_order_relaxed) == wanted &&
            claims[t].exchange(Claim::taken, std::memory_order_relaxed) == wanted) {
          visit(tasks[t]);
        }
      }
    }
  }
};

}  // namespace Keyfold::detail::host
