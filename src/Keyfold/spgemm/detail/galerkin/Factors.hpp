#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/detail/engine/Bytes.hpp>
#include <Keyfold/spgemm/detail/engine/ChooseEngine.hpp>
#include <Keyfold/spgemm/detail/front/Budget.hpp>
#include <Keyfold/spgemm/detail/front/Checks.hpp>

#include <cstddef>
#include <stdexcept>
#include <utility>

// What a Galerkin product and its plan both learn of R, A and P.

namespace Keyfold::detail {

inline SpgemmOptions with_r_from_p(SpgemmOptions options) {
  if (options.op_b != Operation::none) {
    throw std::invalid_argument("Keyfold::galerkin: op_b needs the form that takes R, A and P");
  }
  if (options.op_a == Operation::none) options.op_a = Operation::transpose;
  return options;
}

/// Checks the shapes, and says whether to form A·P first, or else R·A.
template <class ExecutionSpace, SparseMatrix Matrix>
bool starts_with_ap(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
                    const SpgemmOptions& options) {
  // On a GPU, A·P is the faster start if A's rows are shorter than this, or if R's are too few to
  // go round, at so many threads to each.
  constexpr std::size_t short_row = 20;
  constexpr int threads_per_row = 256;

  const Extents r = extents_of(R, options.op_a);
  const Extents a = extents_of(A);
  const Extents p = extents_of(P, options.op_b);
  if (r.columns != a.rows || a.columns != p.rows) {
    throw std::invalid_argument("Keyfold::galerkin: the factors are " + r.shape() + ", " +
                                a.shape() + " and " + p.shape() +
                                ", but each needs as many columns as the next has rows");
  }
  // Reproducible sums need the CPU's order.
  return !is_cpu<ExecutionSpace> && !options.reproducible &&
         (a.nnz / short_row < a.rows ||
          std::cmp_less(r.rows, exec.concurrency() / threads_per_row));
}

/// The entries of A·B, found within the options' limit and with no memory for them.
template <class ExecutionSpace, SparseMatrix Matrix>
std::size_t count_entries(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                          const SpgemmOptions& asked) {
  SpgemmOptions options = check_and_budget(A, B, asked);
  const Matrix a = apply(exec, options.op_a, "Keyfold::spgemm: A", A);
  const Matrix b = apply(exec, options.op_b, "Keyfold::spgemm: B", B);
  spend_workspace(options, matrix_bytes<Matrix>(a.rows(), 0));
  Workspace<typename Matrix::memory_space> workspace(options.workspace_bytes);
  const std::size_t nnz = EngineFor<ExecutionSpace, Matrix>::count(exec, a, b, workspace);
  exec.fence("Keyfold::galerkin::release");
  return nnz;
}

/// Under a limit, charges the memory of A·B to `options`, before any of it is taken.
template <class ExecutionSpace, SparseMatrix Matrix>
void spend_on_product(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                      SpgemmOptions& options) {
  if (options.workspace_bytes) {
    spend_workspace(options, matrix_bytes<Matrix>(extents_of(A, options.op_a).rows,
                                                  count_entries(exec, A, B, options)));
  }
}

}  // namespace Keyfold::detail
