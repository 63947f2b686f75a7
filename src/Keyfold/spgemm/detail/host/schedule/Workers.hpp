#pragma once

#include <Keyfold/sparse/pattern/HostParts.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ScratchBudget.hpp>
#include <Keyfold/spgemm/detail/host/schedule/TaskScheduler.hpp>

#include <cstdint>

namespace Keyfold::detail::host {

/// The threads of one product, with what they know, their tasks and their memory.
template <class Value, class Index, class Offset>
struct Workers {
  RowAnalysis<Index, Offset> analysis;
  TaskScheduler scheduler;
  ScratchBudget<Value, Index, Offset> scratch;

  /// Calls `job(context, task)` for every task that has rows, and waits for all.
  template <class Job>
  void run(const auto& exec, const char* label, const Job& job) const {
    scheduler.open();
    launch(exec, label, scratch.workers(), Work<Job>{this, &job});
  }

  /// The same, by launch_or_call().
  template <class Job>
  void run_or_call(const auto& exec, const char* label, const Job& job) const {
    scheduler.open();
    launch_or_call(exec, label, scratch.workers(), Work<Job>{this, &job});
  }

 private:
  template <class Job>
  struct Work {
    const Workers* all;
    const Job* job;

    void operator()(std::int64_t worker) const {
      auto context = all->scratch.context_of(worker, all->analysis);
      all->scheduler.take(worker, all->scratch.workers(),
                          [&](Task& task) { (*job)(context, task); });
    }
  };
};

}  // namespace Keyfold::detail::host
