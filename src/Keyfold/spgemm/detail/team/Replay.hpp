#pragma once

#include <Keyfold/AllocationError.hpp>
#include <Keyfold/sparse/detail/Allocate.hpp>
#include <Keyfold/spgemm/detail/team/Launch.hpp>
#include <Keyfold/spgemm/detail/team/ReplayKernels.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::team {

/// A plan's record of where each product goes, in two bytes a product.
template <class ExecutionSpace, class Matrix>
class Replay {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Value = typename Matrix::value_type;
  using MemorySpace = typename Matrix::memory_space;
  using Range = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;

 public:
  /// Records the Replayable rows, or none if the budget or the memory is too small.
  Replay(const ExecutionSpace& exec, const Device<ExecutionSpace>& device,
         const Operands<Index, Offset>& operands, const PatternOf<Matrix>& c, std::size_t budget)
      : device_(device),
        operands_(operands),
        first_product_(
            allocate<std::int64_t, MemorySpace>(exec, "Keyfold::SpgemmPlan::first_product",
                                                static_cast<std::size_t>(operands.a.nnz) + 1)) {
    Kokkos::parallel_scan(
        "Keyfold::SpgemmPlan::number_products", Range(exec, 0, first_product_.size()),
        NumberProducts<Index, Offset>{operands, first_product_.data()}, products_);
    const int window = std::min<int>(replay_bytes, device.scratch_bytes) / int{sizeof(Value)};
    CutTasks<Index, Offset> cut{operands.a, c, first_product_.data(), 0, window, nullptr};
    const std::int64_t fair_weight =
        cut.weight(c.nnz, products_, operands.a.nnz) / (2 * device.teams);
    cut.run_weight =
        static_cast<int>(std::clamp<std::int64_t>(fair_weight, window / 16, window / 2));
    std::int64_t tasks = 0;
    const Range rows(exec, 0, c.rows);
    Kokkos::parallel_scan("Keyfold::SpgemmPlan::count_tasks", rows, cut, tasks);
    if (!reserve(exec, tasks, budget)) {
      *this = Replay(device, products_);
      return;
    }
    cut.tasks = tasks_.data();
    Kokkos::parallel_scan("Keyfold::SpgemmPlan::cut_tasks", rows, cut);
    launch("Keyfold::SpgemmPlan::record", exec, device, static_cast<int>(tasks), 0,
           RecordPlaces<Index, Offset>{recording(), c});
    scratch_bytes_ = Arena<int>::bytes_for<Value>(window);
  }

  [[nodiscard]] bool recorded() const { return scratch_bytes_ > 0; }
  [[nodiscard]] std::int64_t products() const { return products_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_for(tasks_.size(), places_.size()); }

  template <class Arithmetic>
  void run(const ExecutionSpace& exec, const Arithmetic& values) const {
    launch("Keyfold::SpgemmPlan::replay", exec, device_, static_cast<int>(tasks_.size()),
           scratch_bytes_, ReplayProducts<Index, Offset, Arithmetic>{recording(), values});
  }

 private:
  Replay(const Device<ExecutionSpace>& device, std::int64_t products)
      : device_(device), products_(products) {}

  [[nodiscard]] std::size_t bytes_for(std::size_t tasks, std::size_t places) const {
    return (first_product_.size() * sizeof(std::int64_t)) + (tasks * sizeof(Task<Index, Offset>)) +
           (places * sizeof(Place));
  }

  bool reserve(const ExecutionSpace& exec, std::size_t tasks, std::size_t budget) {
    if (bytes_for(tasks, products_) > budget) {
      return false;
    }
    try {
      tasks_ =
          allocate<Task<Index, Offset>, MemorySpace>(exec, "Keyfold::SpgemmPlan::tasks", tasks);
      places_ = allocate<Place, MemorySpace>(exec, "Keyfold::SpgemmPlan::places", products_);
      return true;
    } catch (const AllocationError&) {
      return false;
    }
  }

  [[nodiscard]] Recording<Index, Offset> recording() const {
    return {operands_, tasks_.data(), first_product_.data(), places_.data()};
  }

  Device<ExecutionSpace> device_;
  Operands<Index, Offset> operands_;
  Kokkos::View<std::int64_t*, MemorySpace> first_product_;
  Kokkos::View<Task<Index, Offset>*, MemorySpace> tasks_;
  Kokkos::View<Place*, MemorySpace> places_;
  std::int64_t products_ = 0;
  int scratch_bytes_ = 0;
};

}  // namespace Keyfold::detail::team
