#pragma once

#include <Keyfold/sparse/detail/HostParts.hpp>
#include <Keyfold/spgemm/detail/host/Capacities.hpp>
#include <Keyfold/spgemm/detail/host/Task.hpp>
#include <Keyfold/spgemm/detail/host/Tools.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace Keyfold::detail::host {

/// The workers of one product, each with scratch memory of its own, and the tasks that they share.
template <class Value, class Index, class Offset>
struct Crew {
  Problem<Index, Offset> problem;
  std::span<Task> tasks;
  std::atomic<Claim>* claims = nullptr;  ///< one for each task
  Capacities capacities{};
  std::int64_t workers = 1;
  std::byte* memory = nullptr;
  std::size_t bytes_each = 0;

  /// Gives up to `most` workers their scratch memory, in a `buffer` of `workspace`: within its
  /// limit, and within `matrix_bytes` unless even one worker needs more. `size(bytes)` gives the
  /// capacities of a worker whose dense arrays take so much.
  template <class ExecutionSpace, class Workspace, class Size>
  void equip(const ExecutionSpace& exec, Workspace& workspace, int buffer, std::int64_t most,
             std::size_t matrix_bytes, const Size& size) {
    const std::size_t allowed = workspace.room_for(buffer);
    const std::size_t held = std::min(workspace.limit() - allowed, matrix_bytes / 2);
    const std::size_t modest = std::max(matrix_bytes - held, most * least_scratch_bytes);
    const std::size_t dense_bytes = matrix_bytes / dense_fraction;
    if (!fit(std::min(modest, allowed), most, dense_bytes, size))
      fit(allowed, 1, dense_bytes, size);
    memory = workspace.reserve(exec, buffer, workers * bytes_each);
  }

  [[nodiscard]] Tools<Value, Index, Offset> tools_of(std::int64_t worker) const {
    Scratch scratch(memory + (worker * bytes_each));
    return {problem, capacities, scratch};
  }

  /// Calls `job(tools, task)` for every task that has rows, and waits for all.
  template <class ExecutionSpace, class Job>
  void run(const ExecutionSpace& exec, const char* label, const Job& job) const {
    launch(exec, label, workers, offer(job));
  }

  /// The same, by launch_or_call().
  template <class ExecutionSpace, class Job>
  void prepare(const ExecutionSpace& exec, const char* label, const Job& job) const {
    launch_or_call(exec, label, workers, offer(job));
  }

  /// Makes every task that has rows free to take.
  void open_tasks() const {
    for (std::size_t t = 0; t < tasks.size(); ++t) {
      const Claim claim = tasks[t].heavy ? Claim::heavy : Claim::open;
      claims[t].store(tasks[t].first < tasks[t].last ? claim : Claim::taken,
                      std::memory_order_relaxed);
    }
  }

  /// Calls `visit(task)` for each task that `worker` gets. After the heavy ones, it takes its own
  /// stretch of the others, and then what is left at the end of its neighbours'. So it mostly keeps
  /// to the same memory from one kernel to the next, and two workers seldom fault on one huge page,
  /// which both would then have to clear.
  template <class Visit>
  void take_tasks(std::int64_t worker, const Visit& visit) const {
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

 private:
  /// Finds the most workers, and then the largest dense arrays, up to `dense_bytes` for all, that
  /// fit in `room`. If nothing fits, it returns false and leaves the smallest.
  template <class Size>
  bool fit(std::size_t room, std::int64_t most, std::size_t dense_bytes, const Size& size) {
    for (workers = most;; workers = divide_up(workers, 2)) {
      for (std::size_t bytes = dense_bytes / workers;; bytes /= 2) {
        capacities = size(bytes);
        Scratch measure;
        const Tools<Value, Index, Offset> tools(problem, capacities, measure);
        bytes_each = measure.used();
        if (bytes_each <= room / workers) return true;
        if (bytes == 0) break;
      }
      if (workers == 1) return false;
    }
  }

  template <class Job>
  struct Work {
    const Crew* crew;
    const Job* job;

    void operator()(std::int64_t worker) const {
      auto tools = crew->tools_of(worker);
      crew->take_tasks(worker, [&](Task& task) { (*job)(tools, task); });
    }
  };

  template <class Job>
  [[nodiscard]] Work<Job> offer(const Job& job) const {
    open_tasks();
    return {this, &job};
  }
};

}  // namespace Keyfold::detail::host
