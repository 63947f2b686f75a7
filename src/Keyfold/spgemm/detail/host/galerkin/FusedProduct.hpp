#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/sparse/detail/NewArrays.hpp>
#include <Keyfold/sparse/pattern/Checks.hpp>
#include <Keyfold/sparse/pattern/Inspect.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/host/analysis/Preparation.hpp>
#include <Keyfold/spgemm/detail/host/analysis/SampleRowLengths.hpp>
#include <Keyfold/spgemm/detail/host/galerkin/FuseRows.hpp>
#include <Keyfold/spgemm/detail/host/galerkin/StagedRows.hpp>
#include <Keyfold/spgemm/detail/host/phases/CountRows.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace Keyfold::detail::host {

/// R·A·P in one pass over the terms, with the bits of (R·A)·P. R·A is never stored, and nothing
/// is counted: C's rows are set aside as they come, and copied together at the end.
template <class ExecutionSpace, SparseMatrix Matrix>
class FusedProduct {
  using Value = typename Matrix::value_type;
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using MemorySpace = typename Matrix::memory_space;
  using Threads = Workers<Value, Index, Offset>;
  using Analysis = RowAnalysis<Index, Offset>;
  using Rows = StagedRows<Value, Index, Offset, MemorySpace>;

 public:
  /// Gives nothing if a row is too long for one thread or too wide for its arrays, if C is far
  /// larger than its factors, or if memory runs out. Half of a `limit` is for the workspace, and
  /// half for the rows that are set aside. Waits for `exec`.
  static std::optional<Matrix> multiply(const ExecutionSpace& exec, const Matrix& R,
                                        const Matrix& A, const Matrix& P, std::int64_t threads,
                                        std::optional<std::size_t> limit = {}) {
    try {
      return fuse(exec, R, A, P, threads, limit.value_or(SIZE_MAX) / 2);
    } catch (const AllocationError&) {
      return std::nullopt;
    }
  }

 private:
  static std::optional<Matrix> fuse(const ExecutionSpace& exec, const Matrix& R, const Matrix& A,
                                    const Matrix& P, std::int64_t threads, std::size_t half) {
    FusedProduct product(exec, R, A, P, threads, half);
    const Threads& inner = product.inner_;
    const std::span<Task> tasks = inner.scheduler.tasks;
    const auto is_piece = [](const Task& task) { return task.piece.has_value(); };
    if (std::ranges::any_of(tasks, is_piece)) return std::nullopt;
    const Extents p = extents_of(P);
    Rows rows(tasks, inner.analysis.factors.a.row_map,
              std::min(most_room_multiple * (extents_of(R).nnz + extents_of(A).nnz + p.nnz),
                       half / (sizeof(Index) + sizeof(Value))),
              std::min(p.columns, p.nnz / tasks.size() / first_room_fraction));
    while (!rows.done()) {
      const auto chunks = rows.next_round(exec);
      if (chunks.empty()) return std::nullopt;
      std::atomic<bool> refused = false;
      inner.scheduler.open();
      launch(exec, "Keyfold::galerkin::fuse_rows", inner.scratch.workers(),
             FuseRows<Value, Index, Offset>{.inner = &inner,
                                            .outer = &product.outer_,
                                            .r = R.values().data(),
                                            .a = A.values().data(),
                                            .p = P.values().data(),
                                            .chunks = chunks.data(),
                                            .refused = &refused});
      if (refused) return std::nullopt;
    }
    return product.collect(exec, rows);
  }

  FusedProduct(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
               std::int64_t threads, std::size_t limit)
      : workspace_(limit),
        prepared_(exec, R, A, no_mask_, workspace_, threads, Repeats::ignored),
        // The dense arrays may take what R·A would have: about as much as the factors, or more if
        // it has very many terms.
        bytes_(std::min(
            limit / 2,
            dense_fraction *
                std::max(product_bytes(R, A, P.nnz()),
                         matrix_bytes<Matrix>(0, prepared_.totals.terms / most_terms_per_entry)))),
        outer_(
            equip(exec, analysis_of(exec, A, P), false, prepared_.scheduler.most_workers(threads))),
        inner_(equip(exec, prepared_.analysis, true, outer_.scratch.workers())) {}

  /// The columns of A stand in for those of R·A.
  static Analysis analysis_of(const ExecutionSpace& exec, const Matrix& A, const Matrix& P) {
    const bool sorted = check_pattern(exec, "Keyfold::galerkin: P", P).sorted();
    Analysis analysis;
    analysis.factors = sample_row_lengths<Index, Offset>({pattern_of(A), pattern_of(P)}, sorted);
    return analysis;
  }

  /// Up to `most` workers for the `inner` product, R·A, or else for the one with P.
  Threads equip(const ExecutionSpace& exec, const Analysis& analysis, bool inner,
                std::int64_t most) {
    using Dense = DenseArrays<Value>;
    const std::size_t longest = inner ? prepared_.totals.longest : Analysis::countless;
    const auto size = [&](std::size_t bytes) -> ScratchSizes {
      const std::size_t span =
          Dense::span_for(analysis.factors.b.columns, bytes / Dense::bytes_to_fill);
      return {.terms = longest,
              .longest = longest,
              .widest = std::min(longest, std::max<std::size_t>(span, gathered_terms)),
              .dense_span = span,
              .tiled = analysis.pattern_tiles.lists != nullptr,
              .fused = true,
              .holds_row = inner};
    };
    const Buffer buffer = inner ? scratch_buffer : second_scratch_buffer;
    return {
        analysis, prepared_.scheduler, {exec, workspace_, buffer, analysis, most, bytes_, size}};
  }

  struct Collect {
    const Rows* rows;
    Index* entries;
    Value* values;

    void operator()(const ThreadContext<Value, Index, Offset>& context, const Task& task) const {
      SumLengths{}(context, task);
      rows->collect(task, entries, values);
    }
  };

  Matrix collect(const ExecutionSpace& exec, const Rows& rows) {
    const std::size_t nnz = place_tasks<Offset>(inner_.scheduler.tasks);
    const auto [entries, values] = NewArrays<Matrix>(exec, "Keyfold::spgemm", nnz);
    prepared_.row_map(0) = 0;
    inner_.run(exec, "Keyfold::galerkin::collect", Collect{&rows, entries.data(), values.data()});
    return Matrix(inner_.analysis.factors.a.rows, outer_.analysis.factors.b.columns,
                  prepared_.row_map, entries, values);
  }

  NoMask no_mask_;
  Workspace<MemorySpace> workspace_;
  Preparation<ExecutionSpace, Matrix> prepared_;
  std::size_t bytes_;
  Threads outer_;
  Threads inner_;  ///< for R·A
};

}  // namespace Keyfold::detail::host
