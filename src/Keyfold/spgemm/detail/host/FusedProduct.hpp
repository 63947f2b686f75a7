#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/sparse/detail/Checks.hpp>
#include <Keyfold/sparse/detail/Inspect.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/host/CountRows.hpp>
#include <Keyfold/spgemm/detail/host/FuseRows.hpp>
#include <Keyfold/spgemm/detail/host/Habits.hpp>
#include <Keyfold/spgemm/detail/host/Preparation.hpp>
#include <Keyfold/spgemm/detail/host/SetAside.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace Keyfold::detail::host {

/// R·A·P in one pass over the products, with the bits of (R·A)·P. R·A is never stored, and nothing
/// is counted: C's rows are set aside as they come, and copied together at the end.
template <class ExecutionSpace, SparseMatrix Matrix>
class FusedProduct {
  using Value = typename Matrix::value_type;
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using MemorySpace = typename Matrix::memory_space;
  using Workers = Crew<Value, Index, Offset>;
  using Rows = SetAside<Value, Index, Offset, MemorySpace>;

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
    const Workers& inner = product.inner_;
    const auto is_piece = [](const Task& task) { return task.piece.has_value(); };
    if (std::ranges::any_of(inner.tasks, is_piece)) return std::nullopt;
    const Extents p = extents_of(P);
    Rows rows(inner.tasks, inner.problem.factors.a.row_map,
              std::min(most_room_multiple * (extents_of(R).nnz + extents_of(A).nnz + p.nnz),
                       half / (sizeof(Index) + sizeof(Value))),
              std::min(p.columns, p.nnz / inner.tasks.size() / first_room_fraction));
    while (!rows.done()) {
      const auto legs = rows.next_round(exec);
      if (legs.empty()) return std::nullopt;
      std::atomic<bool> refused = false;
      inner.open_tasks();
      launch(exec, "Keyfold::galerkin::fuse_rows", inner.workers,
             FuseRows<Value, Index, Offset>{&inner, &product.outer_, R.values().data(),
                                            A.values().data(), P.values().data(), legs.data(),
                                            &refused});
      if (refused) return std::nullopt;
    }
    return product.collect(exec, rows);
  }

  FusedProduct(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
               std::int64_t threads, std::size_t limit)
      : workspace_(limit),
        prepared_(exec, R, A, no_mask_, workspace_, threads, Repeats::ignored),
        row_map_(allocate<Offset, MemorySpace>(exec, "Keyfold::spgemm::row_map",
                                               extents_of(R).rows + 1)),
        inner_{prepared_.problem, prepared_.tasks, prepared_.claims} {
    inner_.problem.row_map = row_map_.data();
    const bool sorted = check_pattern(exec, "Keyfold::galerkin: P", P).sorted();
    // The columns of A stand in for those of R·A.
    outer_.problem.factors = with_habits<Index, Offset>({pattern_of(A), pattern_of(P)}, sorted);
    // The dense arrays may take what R·A would have: about as much as the factors, or more if it
    // has very many products.
    const std::size_t least_entries = prepared_.totals.products / most_products_per_entry;
    const std::size_t spared =
        std::max(product_bytes(R, A, P.nnz()), matrix_bytes<Matrix>(0, least_entries));
    const std::size_t bytes = std::min(dense_fraction * spared, limit / 2);
    outer_.equip(exec, workspace_, second_scratch_buffer, most_workers(inner_.tasks, threads),
                 bytes, [&](std::size_t dense) {
                   return capacities(outer_, Problem<Index, Offset>::countless, dense);
                 });
    inner_.equip(exec, workspace_, scratch_buffer, outer_.workers, bytes, [&](std::size_t dense) {
      return capacities(inner_, prepared_.totals.longest, dense);
    });
  }

  /// For rows of up to `longest` products, and dense arrays of `bytes`.
  [[nodiscard]] Capacities capacities(const Workers& crew, std::size_t longest,
                                      std::size_t bytes) const {
    using Dense = DenseArrays<Value>;
    const std::size_t span =
        Dense::span_for(crew.problem.factors.b.columns, bytes / Dense::bytes_to_fill);
    return {.products = longest,
            .longest = longest,
            .widest = std::min(longest, std::max<std::size_t>(span, gathered_products)),
            .dense_span = span,
            .tiled = crew.problem.pattern_tiles.lists != nullptr,
            .fused = true,
            .holds_row = &crew == &inner_};
  }

  struct Collect {
    const Rows* rows;
    Index* entries;
    Value* values;

    void operator()(const Tools<Value, Index, Offset>& tools, const Task& task) const {
      SumLengths{}(tools, task);
      rows->collect(task, entries, values);
    }
  };

  Matrix collect(const ExecutionSpace& exec, const Rows& rows) {
    const std::size_t nnz = place_tasks<Offset>(inner_.tasks);
    const auto entries = allocate<Index, MemorySpace>(exec, "Keyfold::spgemm::entries", nnz);
    const auto values = allocate<Value, MemorySpace>(exec, "Keyfold::spgemm::values", nnz);
    row_map_(0) = 0;
    inner_.run(exec, "Keyfold::galerkin::collect", Collect{&rows, entries.data(), values.data()});
    return Matrix(inner_.problem.factors.a.rows, outer_.problem.factors.b.columns, row_map_,
                  entries, values);
  }

  NoMask no_mask_;
  Workspace<MemorySpace> workspace_;
  Preparation<ExecutionSpace, Matrix> prepared_;
  Kokkos::View<Offset*, MemorySpace> row_map_;
  Workers inner_;  ///< for R·A
  Workers outer_;
};

}  // namespace Keyfold::detail::host
