#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <exception>
#include <vector>

namespace Keyfold::detail {

using HostExecution = Kokkos::DefaultHostExecutionSpace;

template <class Task>
struct CatchingTask {
  const Task* task;
  std::exception_ptr* failures;

  void operator()(std::size_t i) const {
    try {
      (*task)(i);
    } catch (...) {
      failures[i] = std::current_exception();
    }
  }
};

/// Calls `task(i)` for each i below `count`, in parallel on the host, and waits. Tasks may throw:
/// the caller gets the exception of the lowest i, as from a loop.
template <class Task>
void run_host_tasks(const char* label, std::size_t count, const Task& task) {
  using Policy = Kokkos::RangePolicy<HostExecution, Kokkos::Schedule<Kokkos::Dynamic>>;
  const HostExecution exec;
  std::vector<std::exception_ptr> failures(count);
  Kokkos::parallel_for(label, Policy(exec, 0, count, Kokkos::ChunkSize(1)),
                       CatchingTask<Task>{&task, failures.data()});
  exec.fence(label);
  for (const std::exception_ptr& failure : failures)
    if (failure) std::rethrow_exception(failure);
}

}  // namespace Keyfold::detail
