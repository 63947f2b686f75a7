#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/Checks.hpp>
#include <Keyfold/spgemm/detail/Contract.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/host/CountRows.hpp>
#include <Keyfold/spgemm/detail/host/Crew.hpp>
#include <Keyfold/spgemm/detail/host/Preparation.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace Keyfold::detail::host {

/// A product whose row map is known, with a crew that is equipped to fill it. What else it has
/// learnt lives in the workspace.
template <class ExecutionSpace, SparseMatrix Matrix>
class CountedProduct {
  using Value = typename Matrix::value_type;
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using MemorySpace = typename Matrix::memory_space;
  using Memory = Workspace<MemorySpace>;
  using Dense = DenseArrays<Value>;
  using Hashed = HashedSet<Value, Index, Offset>;

 public:
  /// The work is cut for `threads`, whatever number `exec` has. `mask` is NoMask, or
  /// MaskHits, whose hits it finds.
  template <class Mask>
  CountedProduct(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, Mask& mask,
                 Memory& workspace, std::int64_t threads)
      : prepared_(exec, A, B, mask, workspace, threads),
        row_map_(allocate<Offset, MemorySpace>(exec, "Keyfold::spgemm::row_map",
                                               static_cast<std::size_t>(A.rows()) + 1)),
        crew_{prepared_.problem, prepared_.tasks, prepared_.claims},
        most_workers_(most_workers(prepared_.tasks, threads)),
        masked_(is_mask<Mask>) {
    crew_.problem.row_map = row_map_.data();
    count_rows(exec, A, B, mask, workspace);
    sum_lengths(exec);
    equip_to_fill(exec, workspace, product_bytes(A, B, nnz_));
  }

  [[nodiscard]] const Crew<Value, Index, Offset>& crew() const { return crew_; }
  [[nodiscard]] const Kokkos::View<Offset*, MemorySpace>& row_map() const { return row_map_; }
  [[nodiscard]] std::size_t nnz() const { return nnz_; }
  [[nodiscard]] std::int64_t products() const { return prepared_.totals.products; }
  [[nodiscard]] bool masked() const { return masked_; }

  /// From now on, reads these copies of the patterns.
  void read_from(const Operands<Index, Offset>& operands) {
    crew_.problem.factors.a = operands.a;
    crew_.problem.factors.b = operands.b;
  }

 private:
  [[nodiscard]] std::uint64_t columns() const { return crew_.problem.factors.b.columns; }

  /// The capacities of a worker whose dense arrays take `bytes`, at `column_bytes` a column.
  [[nodiscard]] Capacities capacities(std::size_t bytes, std::size_t column_bytes) const {
    if (masked_) column_bytes += sizeof(typename Probe<Index, Offset>::Slot);
    return {.products = static_cast<std::size_t>(prepared_.totals.products),
            .longest = static_cast<std::size_t>(prepared_.totals.longest),
            .dense_span = Dense::span_for(columns(), bytes / column_bytes),
            .tiled = crew_.problem.pattern_tiles.lists != nullptr,
            .masked = masked_,
            .holds_row = masked_};
  }

  template <class Size>
  void equip(const ExecutionSpace& exec, Memory& workspace, std::size_t matrix_bytes,
             const Size& size) {
    crew_.equip(exec, workspace, scratch_buffer, most_workers_, matrix_bytes, size);
  }

  /// Each round doubles the hashmaps, and counts the tasks that they were too small for.
  template <class Mask>
  void count_rows(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, const Mask& mask,
                  Memory& workspace) {
    const auto is_done = [](const Task& task) { return task.counted || task.first == task.last; };
    for (std::size_t keys = 1;; keys = Hashed::most_keys(crew_.capacities.hashmap) + 1) {
      const std::size_t least_slots = std::bit_ceil(Hashed::checked_capacity_for(keys));
      equip(exec, workspace, product_bytes(A, B, keys - 1), [&](std::size_t bytes) {
        Capacities sized = capacities(bytes, Dense::bytes_to_count);
        sized.hashmap = std::bit_floor(std::clamp(bytes / hashmap_fraction / sizeof(Index),
                                                  least_slots, Hashed::most_capacity));
        return sized;
      });
      crew_.prepare(exec, "Keyfold::spgemm::count_rows", CountRows<Mask>{mask});
      if (std::ranges::all_of(crew_.tasks, is_done)) return;
    }
  }

  void sum_lengths(const ExecutionSpace& exec) {
    nnz_ = place_tasks<Offset>(crew_.tasks);
    row_map_(0) = 0;
    for (const Task& task : crew_.tasks) {
      if (task.piece) row_map_(task.last) = static_cast<Offset>(task.offset + task.nnz);
    }
    crew_.prepare(exec, "Keyfold::spgemm::sum_lengths", SumLengths{});
  }

  void equip_to_fill(const ExecutionSpace& exec, Memory& workspace, std::size_t matrix_bytes) {
    const std::size_t widest = std::ranges::max(crew_.tasks, {}, &Task::widest).widest;
    const bool all_sorted =
        SortedSet<Value, Index, Offset>::can_take(prepared_.totals.longest, columns());
    equip(exec, workspace, matrix_bytes, [&](std::size_t bytes) {
      Capacities sized =
          capacities(bytes, widest > 0 ? Dense::bytes_to_fill : Dense::bytes_to_count);
      sized.widest = widest;
      // A hashmap for a nearly full row would be no smaller than arrays for all columns.
      if (columns() <= widest + (widest / 2) && !all_sorted) {
        sized.dense_span = Dense::span_for(columns(), Dense::most_span);
      }
      if (sized.dense_span < columns() && !all_sorted) {
        sized.hashmap = Hashed::checked_capacity_for(widest);
      }
      return sized;
    });
  }

  Preparation<ExecutionSpace, Matrix> prepared_;
  Kokkos::View<Offset*, MemorySpace> row_map_;
  Crew<Value, Index, Offset> crew_;
  std::int64_t most_workers_;
  bool masked_;
  std::size_t nnz_ = 0;
};

}  // namespace Keyfold::detail::host
