#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/spgemm/detail/team/Launch.hpp>
#include <Keyfold/spgemm/detail/team/RecordProducts.hpp>
#include <Keyfold/spgemm/detail/team/ReplayProducts.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace Keyfold::detail::team {

/// Owns a Recording, which takes two and a half bytes a product and eight a run.
template <class ExecutionSpace, class Matrix>
class Replay {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using MemorySpace = typename Matrix::memory_space;
  using Products = AllProducts<ExecutionSpace, Index, Offset>;
  template <class T>
  using Array = Kokkos::View<T*, MemorySpace>;

 public:
  /// Records those of the `products` that fall on an entry of `c`. Gives nothing if the budget is
  /// too small. Waits for `exec`.
  static std::optional<Replay> record(const ExecutionSpace& exec, const Products& products,
                                      const PatternOf<Matrix>& c, std::size_t budget) {
    if (Replay replay(exec); replay.write(exec, products, c, budget)) {
      return replay;
    }
    return std::nullopt;
  }

  /// The working memory of `record`, and a bound on what it keeps of so many products.
  static std::size_t bytes_to_record(const PatternOf<Matrix>& c) {
    return (static_cast<std::size_t>(c.nnz) + 1) * sizeof(std::int64_t);
  }
  static std::size_t least_bytes(std::size_t products) {
    return products / slots_per_thread * (sizeof(Guide) + sizeof(Moves));
  }

  [[nodiscard]] std::size_t bytes() const {
    return (run_count_ * sizeof(Run)) +
           (task_count_ *
            (sizeof(Task<Offset>) + (recording_.threads * (sizeof(Guide) + sizeof(Moves)))));
  }

  /// From now on, finds the value of A's entry i at `origins[i]`. Waits for `exec`.
  void read_a_through(const ExecutionSpace& exec, const Offset* origins) const {
    Kokkos::parallel_for("Keyfold::SpgemmPlan::redirect_runs", range(exec, run_count_),
                         RedirectRuns<Offset>{recording_.runs, origins});
    exec.fence("Keyfold::SpgemmPlan::redirect_runs");
  }

  template <class Arithmetic>
  void run(const ExecutionSpace& exec, const Arithmetic& values) const {
    const ReplayProducts<Offset, Arithmetic> kernel{recording_, values, 2 * device_.teams};
    launch("Keyfold::SpgemmPlan::replay", exec, device_, static_cast<int>(task_count_),
           kernel.scratch_bytes(), kernel);
    const int teams = divide_up(2 * device_.teams, long_count_ + 1);
    launch("Keyfold::SpgemmPlan::finish_long_entries", exec, device_, long_count_ * teams, 0,
           FinishLongEntries<Offset, Arithmetic>{recording_, values, teams});
  }

 private:
  explicit Replay(const ExecutionSpace& exec)
      : device_(exec), recording_{device_.threads_per_team()} {}

  template <class T>
  static T* make(const ExecutionSpace& exec, const std::string& name, Array<T>& array,
                 std::size_t count) {
    array = allocate<T, MemorySpace>(exec, "Keyfold::SpgemmPlan::" + name, count);
    return array.data();
  }

  template <class T>
  static void clear(const ExecutionSpace& exec, const Array<T>& array) {
    set_to_zero<MemorySpace>(exec, array.data(), array.size());
  }

  bool write(const ExecutionSpace& exec, const Products& products, const PatternOf<Matrix>& c,
             std::size_t budget) {
    const auto& operands = products.operands;
    if (budget == 0 || !std::in_range<std::uint32_t>(std::max(operands.a.nnz, operands.b.nnz))) {
      return false;
    }
    Array<std::int64_t> words;
    make(exec, "words", words, static_cast<std::size_t>(c.nnz) + 1);
    clear(exec, words);
    products.visit(exec, "Keyfold::SpgemmPlan::count_terms", c, CountTerms{words.data()});
    std::int64_t terms = 0;
    counts_to_starts(exec, "Keyfold::SpgemmPlan::line_up", words.data(), words.size(), terms);
    task_count_ = divide_up<std::int64_t>(terms, recording_.stretch());
    if (task_count_ > Seat::most_tasks || bytes() > budget) {
      return false;
    }

    Array<int> taken;
    make(exec, "taken", taken, task_count_);
    recording_.tasks = make(exec, "tasks", tasks_, task_count_);
    recording_.guides = make(exec, "guides", guides_, task_count_ * recording_.threads);
    recording_.moves = make(exec, "moves", moves_, task_count_ * recording_.threads);
    recording_.long_tasks = make(exec, "long_tasks", long_tasks_, (terms / long_entry) + 1);
    clear(exec, long_tasks_);
    clear(exec, taken);
    clear(exec, moves_);
    Kokkos::parallel_for("Keyfold::SpgemmPlan::cut_tasks", range(exec, task_count_),
                         CutTasks<Offset>{words.data(), c.nnz, recording_});
    launch("Keyfold::SpgemmPlan::seat_entries", exec, device_, static_cast<int>(task_count_), 0,
           SeatEntries<Offset>{words.data(), recording_});
    products.visit(exec, "Keyfold::SpgemmPlan::count_runs", c,
                   FormRuns<Offset, false>{words.data(), taken.data(), recording_});
    Kokkos::parallel_scan("Keyfold::SpgemmPlan::place_runs", range(exec, task_count_),
                          PlaceRuns<Offset>{taken.data(), tasks_.data()}, run_count_);
    if (bytes() > budget) {
      return false;
    }

    recording_.runs = make(exec, "runs", runs_, run_count_);
    products.visit(exec, "Keyfold::SpgemmPlan::write_runs", c,
                   FormRuns<Offset, true>{words.data(), taken.data(), recording_});
    read_back<MemorySpace>(exec, "Keyfold::SpgemmPlan::write_runs", &long_count_,
                           long_tasks_.data());
    return true;
  }

  Device<ExecutionSpace> device_;
  Recording<Offset> recording_;
  std::int64_t task_count_ = 0;
  std::int64_t run_count_ = 0;
  int long_count_ = 0;
  Array<int> long_tasks_;
  Array<Task<Offset>> tasks_;
  Array<Guide> guides_;
  Array<Moves> moves_;
  Array<Run> runs_;
};

}  // namespace Keyfold::detail::team
