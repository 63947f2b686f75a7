#pragma once

#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/host/analysis/Preparation.hpp>
#include <Keyfold/spgemm/detail/host/masked/MaskedRows.hpp>
#include <Keyfold/spgemm/detail/host/phases/CountRows.hpp>
#include <Keyfold/spgemm/detail/host/phases/FillRows.hpp>
#include <Keyfold/spgemm/detail/host/schedule/Workers.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// A product whose row map is known, with workers that are equipped to fill it. What else it has
/// learnt lives in the workspace.
template <class ExecutionSpace, SparseMatrix Matrix>
class CountedProduct {
  using Value = typename Matrix::value_type;
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Memory = Workspace<typename Matrix::memory_space>;
  using Threads = Workers<Value, Index, Offset>;
  using Dense = DenseArrays<Value>;
  using Hashed = HashAccumulator<Value, Index, Offset>;

 public:
  /// The work is cut for `threads`, whatever number `exec` has. `mask` is NoMask, or
  /// MaskHits, whose hits it finds.
  template <class Mask>
  CountedProduct(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, Mask& mask,
                 Memory& workspace, std::int64_t threads)
      : prepared_(exec, A, B, mask, workspace, threads),
        most_workers_(prepared_.scheduler.most_workers(threads)),
        masked_(is_mask<Mask>),
        nnz_(count_rows(exec, A, B, mask, workspace)),
        workers_(workers_to_fill(exec, workspace, product_bytes(A, B, nnz_))) {}

  [[nodiscard]] const Threads& workers() const { return workers_; }
  [[nodiscard]] const auto& row_map() const { return prepared_.row_map; }
  [[nodiscard]] std::size_t nnz() const { return nnz_; }
  [[nodiscard]] std::int64_t terms() const { return prepared_.totals.terms; }

  /// Writes the values, and the `entries` unless those are const.
  template <class Column, class Semiring>
  void fill(const ExecutionSpace& exec, Column* entries,
            const Arithmetic<Value, Semiring>& values) const {
    workers_.run(exec, "Keyfold::spgemm::fill_rows",
                 FillRows<Value, Column, Offset, Semiring>{entries, values});
  }

  /// Writes the columns that the mask admits and, if it gives them, the `values`.
  template <class Math>
  void list_masked(const ExecutionSpace& exec, const MaskHits<Index, Offset, Math>& hits,
                   Index* entries, Value* values) const {
    workers_.run(exec, "Keyfold::spgemm::list_masked_columns",
                 ListMaskedColumns<Index, Offset, Math>{hits, entries, values});
  }

  /// Sums the terms that fall on such `entries`.
  template <class Semiring>
  void sum_masked(const ExecutionSpace& exec, const Index* entries,
                  const Arithmetic<Value, Semiring>& values) const {
    workers_.run(exec, "Keyfold::spgemm::sum_masked_rows",
                 SumMaskedRows<Value, Index, Offset, Semiring>{entries, values});
  }

 private:
  [[nodiscard]] std::span<Task> tasks() const { return prepared_.scheduler.tasks; }
  [[nodiscard]] std::uint64_t columns() const { return prepared_.analysis.factors.b.columns; }

  /// The scratch sizes of a worker whose dense arrays take `bytes`, at `column_bytes` a column.
  [[nodiscard]] ScratchSizes sizes_for(std::size_t bytes, std::size_t column_bytes) const {
    if (masked_) column_bytes += sizeof(typename MaskMatcher<Index, Offset>::Slot);
    return {.terms = static_cast<std::size_t>(prepared_.totals.terms),
            .longest = static_cast<std::size_t>(prepared_.totals.longest),
            .dense_span = Dense::span_for(columns(), bytes / column_bytes),
            .tiled = prepared_.analysis.pattern_tiles.lists != nullptr,
            .masked = masked_,
            .holds_row = masked_};
  }

  Threads equip(const ExecutionSpace& exec, Memory& workspace, std::size_t matrix_bytes,
                const auto& size) const {
    return {
        prepared_.analysis,
        prepared_.scheduler,
        {exec, workspace, scratch_buffer, prepared_.analysis, most_workers_, matrix_bytes, size}};
  }

  /// Each round doubles the hashmaps, and counts the tasks that they were too small for. Returns
  /// nnz(C).
  template <class Mask>
  std::size_t count_rows(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                         const Mask& mask, Memory& workspace) {
    const auto is_done = [](const Task& task) { return task.counted || task.first == task.last; };
    for (std::size_t keys = 1;;) {
      const std::size_t least_slots = std::bit_ceil(Hashed::checked_capacity_for(keys));
      const Threads workers =
          equip(exec, workspace, product_bytes(A, B, keys - 1), [&](std::size_t bytes) {
            ScratchSizes sized = sizes_for(bytes, Dense::bytes_to_count);
            sized.hashmap = std::bit_floor(std::clamp(bytes / hashmap_fraction / sizeof(Index),
                                                      least_slots, Hashed::most_capacity));
            return sized;
          });
      workers.run_or_call(exec, "Keyfold::spgemm::count_rows", CountRows<Mask>{mask});
      if (std::ranges::all_of(tasks(), is_done)) return sum_lengths(exec, workers);
      keys = Hashed::most_keys(workers.scratch.sizes().hashmap) + 1;
    }
  }

  std::size_t sum_lengths(const ExecutionSpace& exec, const Threads& workers) {
    const std::size_t nnz = place_tasks<Offset>(tasks());
    row_map()(0) = 0;
    for (const Task& task : tasks()) {
      if (task.piece) row_map()(task.last) = static_cast<Offset>(task.offset + task.nnz);
    }
    workers.run_or_call(exec, "Keyfold::spgemm::sum_lengths", SumLengths{});
    return nnz;
  }

  Threads workers_to_fill(const ExecutionSpace& exec, Memory& workspace, std::size_t matrix_bytes) {
    const std::size_t widest = std::ranges::max(tasks(), {}, &Task::widest).widest;
    const bool all_sorted =
        SortAccumulator<Value, Index, Offset>::can_take(prepared_.totals.longest, columns());
    return equip(exec, workspace, matrix_bytes, [&](std::size_t bytes) {
      ScratchSizes sized =
          sizes_for(bytes, widest > 0 ? Dense::bytes_to_fill : Dense::bytes_to_count);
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
  std::int64_t most_workers_;
  bool masked_;
  std::size_t nnz_;
  Threads workers_;
};

}  // namespace Keyfold::detail::host
