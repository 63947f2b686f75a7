#pragma once

#include <Keyfold/spgemm/detail/engine/Engine.hpp>
#include <Keyfold/spgemm/detail/galerkin/Batches.hpp>
#include <Keyfold/spgemm/detail/galerkin/Factors.hpp>

namespace Keyfold::detail {

/// R·A·P as two products, of factors that are transposed already. Waits for `exec`.
template <class ExecutionSpace, SparseMatrix Matrix>
Matrix multiply_in_turn(const ExecutionSpace& exec, const Matrix& R, const Matrix& A,
                        const Matrix& P, bool ap_first, SpgemmOptions options) {
  Workspace<typename Matrix::memory_space> workspace;
  const auto product = [&](const Matrix& left, const Matrix& right) {
    return multiply<PlusTimes>(exec, left, right, NoMask{}, &workspace, options);
  };
  spend_on_product(exec, ap_first ? A : R, ap_first ? P : A, options);
  const Matrix partial = ap_first ? product(A, P) : product(R, A);
  Matrix C = ap_first ? product(R, partial) : product(partial, P);
  exec.fence("Keyfold::galerkin::release");
  return C;
}

/// R·A·P by the fastest way that fits: fused on a CPU, else as two products, else in batches.
template <class ExecutionSpace, SparseMatrix Matrix>
Matrix multiply_galerkin(const ExecutionSpace& exec, const Matrix& R, const Matrix& A,
                         const Matrix& P, SpgemmOptions options) {
  const bool ap_first = starts_with_ap(exec, R, A, P, options);
  spend_on_transposes(options, R, P);
  const Matrix r = apply(exec, options.op_a, "Keyfold::galerkin: R", R);
  const Matrix p = apply(exec, options.op_b, "Keyfold::galerkin: P", P);
  options.op_a = options.op_b = Operation::none;
  const auto limit = options.workspace_bytes;

  if constexpr (FusingEngine<EngineFor<ExecutionSpace, Matrix>, ExecutionSpace, Matrix>) {
    if (const auto C = EngineFor<ExecutionSpace, Matrix>::fuse(exec, r, A, p, limit)) return *C;
  }
  const auto in_turn = [&] { return multiply_in_turn(exec, r, A, p, ap_first, options); };
  if (!limit) return in_turn();
  if (const auto C = unless_too_large(in_turn)) return *C;
  return GalerkinBatches(exec, r, A, p, *limit, options.reproducible).multiply();
}

}  // namespace Keyfold::detail
