#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/sparse/detail/NewArrays.hpp>
#include <Keyfold/spgemm/detail/engine/Engine.hpp>
#include <Keyfold/spgemm/detail/host/galerkin/FusedProduct.hpp>
#include <Keyfold/spgemm/detail/host/phases/CountedProduct.hpp>
#include <Keyfold/spgemm/detail/host/reuse/Symbolic.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>

namespace Keyfold::detail {

/// SpGEMM for CPUs, where one thread takes a whole row. docs/internals/cpu.md is the overview.
/// Its sums are always reproducible.
///
/// The work is cut for the instance's concurrency, or for a given number of `threads`.
template <class ExecutionSpace, class Matrix>
class HostEngine {
  using Value = typename Matrix::value_type;
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using MemorySpace = typename Matrix::memory_space;
  using Counted = host::CountedProduct<ExecutionSpace, Matrix>;

 public:
  using Symbolic = host::Symbolic<ExecutionSpace, Matrix>;
  using Recording = host::Recording<Value, Index, Offset, MemorySpace>;

  template <class Semiring, class Mask>
  static Matrix multiply(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                         const Mask& mask, const SpgemmOptions& /*options*/,
                         Workspace<MemorySpace>& workspace, std::optional<int> threads = {}) {
    Arithmetic<Value, Semiring> arithmetic{A.values().data(), B.values().data()};
    auto hits =
        host::hits_of(mask, arithmetic, std::min(workspace.limit(), product_bytes(A, B, 0)));
    const Counted product(exec, A, B, hits, workspace, threads.value_or(exec.concurrency()));
    const auto [entries, values] = NewArrays<Matrix>(exec, "Keyfold::spgemm", product.nnz());
    arithmetic.c = values.data();
    if constexpr (is_mask<Mask>) {
      product.list_masked(exec, hits, entries.data(), values.data());
      if (!hits.gives_values()) product.sum_masked(exec, entries.data(), arithmetic);
    } else {
      product.fill(exec, entries.data(), arithmetic);
    }
    return Matrix(A.rows(), B.columns(), product.row_map(), entries, values);
  }

  static std::size_t count(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                           Workspace<MemorySpace>& workspace) {
    NoMask mask;
    return Counted(exec, A, B, mask, workspace, exec.concurrency()).nnz();
  }

  /// R·A·P in one pass, or nothing where two products suit better. Waits for `exec`.
  static std::optional<Matrix> fuse(const ExecutionSpace& exec, const Matrix& R, const Matrix& A,
                                    const Matrix& P, std::optional<std::size_t> limit) {
    return host::FusedProduct<ExecutionSpace, Matrix>::multiply(exec, R, A, P, exec.concurrency(),
                                                                limit);
  }
};

}  // namespace Keyfold::detail
