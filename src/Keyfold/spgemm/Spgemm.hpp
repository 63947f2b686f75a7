#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/Checks.hpp>
#include <Keyfold/spgemm/detail/Engine.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace Keyfold {

/// C = A·B, with sorted rows. An entry that cancels to zero is kept.
///
/// All work runs on `exec`, and may still be running on return. Throws std::invalid_argument for
/// a malformed matrix or shapes that do not fit, std::overflow_error if nnz(C) passes the offset
/// type, and AllocationError. A and B are only read.
template <class Semiring = PlusTimes, SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
  requires SemiringFor<Semiring, typename Matrix::value_type>
[[nodiscard]] Matrix spgemm(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                            Workspace<typename Matrix::memory_space>& workspace) {
  const Kokkos::Profiling::ScopedRegion region("Keyfold::spgemm");
  detail::check_shapes(A, B);
  return detail::Engine<ExecutionSpace, Matrix>::template multiply<Semiring>(exec, A, B, workspace);
}

/// As above, with a workspace of its own. It waits for `exec` before it frees that.
template <class Semiring = PlusTimes, SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
  requires SemiringFor<Semiring, typename Matrix::value_type>
[[nodiscard]] Matrix spgemm(const ExecutionSpace& exec, const Matrix& A, const Matrix& B) {
  Workspace<typename Matrix::memory_space> workspace;
  Matrix C = spgemm<Semiring>(exec, A, B, workspace);
  exec.fence("Keyfold::spgemm::release_workspace");
  return C;
}

}  // namespace Keyfold
