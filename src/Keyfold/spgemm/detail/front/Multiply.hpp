#pragma once

#include <Keyfold/spgemm/detail/front/PreparedMask.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace Keyfold::detail {

/// One product, from the operands as the caller gave them. With a null `workspace`, it makes one.
template <class Semiring, class ExecutionSpace, class Matrix, class AnyMask>
Matrix multiply(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, const AnyMask& mask,
                Workspace<typename Matrix::memory_space>* workspace, const SpgemmOptions& asked) {
  const Kokkos::Profiling::ScopedRegion region("Keyfold::spgemm");
  SpgemmOptions options = check_and_budget(A, B, asked);
  const Matrix a = apply(exec, options.op_a, "Keyfold::spgemm: A", A);
  const Matrix b = apply(exec, options.op_b, "Keyfold::spgemm: B", B);
  const bool frees = workspace == nullptr || is_mask<AnyMask> || options.op_a != Operation::none ||
                     options.op_b != Operation::none;
  Workspace<typename Matrix::memory_space> own;
  auto& memory = workspace != nullptr ? *workspace : own;
  return with_mask(exec, mask, a, b, options, [&](const auto& pattern) {
    memory.set_limit(exec, options.workspace_bytes);
    Matrix C = EngineFor<ExecutionSpace, Matrix>::template multiply<Semiring>(exec, a, b, pattern,
                                                                              options, memory);
    if (frees) exec.fence("Keyfold::spgemm::release");
    return C;
  });
}

}  // namespace Keyfold::detail
