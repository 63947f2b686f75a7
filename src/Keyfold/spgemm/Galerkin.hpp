#pragma once

#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

// R·A comes first: it has the coarse grid's few, long rows, which are the faster kind.

namespace Keyfold {
namespace detail {

struct GalerkinOptions {
  SpgemmOptions left;   ///< of R·A
  SpgemmOptions right;  ///< of that times P

  template <SparseMatrix Matrix>
  GalerkinOptions(const Matrix& R, const Matrix& A, const Matrix& P, const SpgemmOptions& options)
      : left(options), right(options) {
    left.op_b = right.op_a = Operation::none;
    const Extents r = extents_of(R, options.op_a);
    const Extents a = extents_of(A);
    const Extents p = extents_of(P, options.op_b);
    if (r.columns != a.rows || a.columns != p.rows) {
      throw std::invalid_argument("Keyfold::galerkin: the factors are " + r.shape() + ", " +
                                  a.shape() + " and " + p.shape() +
                                  ", but each needs as many columns as the next has rows");
    }
  }
};

inline SpgemmOptions with_r_from_p(SpgemmOptions options) {
  if (options.op_b != Operation::none) {
    throw std::invalid_argument("Keyfold::galerkin: op_b needs the form that takes R, A and P");
  }
  if (options.op_a == Operation::none) {
    options.op_a = Operation::transpose;
  }
  return options;
}

}  // namespace detail

/// R·A·P. The options hold for each of the two products; `op_a` applies to R, and `op_b` to P.
/// It waits for `exec`, and throws as spgemm does.
template <SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
[[nodiscard]] Matrix galerkin(const ExecutionSpace& exec, const Matrix& R, const Matrix& A,
                              const Matrix& P, const SpgemmOptions& options = {}) {
  const Kokkos::Profiling::ScopedRegion region("Keyfold::galerkin");
  const detail::GalerkinOptions steps(R, A, P, options);
  Workspace<typename Matrix::memory_space> workspace;
  const Matrix RA = spgemm(exec, R, A, workspace, steps.left);
  Matrix C = spgemm(exec, RA, P, workspace, steps.right);
  exec.fence("Keyfold::galerkin::release");
  return C;
}

/// Pᵀ·A·P or, if `op_a` is conjugate_transpose, Pᴴ·A·P.
template <SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
[[nodiscard]] Matrix galerkin(const ExecutionSpace& exec, const Matrix& A, const Matrix& P,
                              const SpgemmOptions& options = {}) {
  return galerkin(exec, P, A, P, detail::with_r_from_p(options));
}

/// A Galerkin product whose values change. PlannedResult has the contract.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class GalerkinPlan : public PlannedResult<Matrix> {
 public:
  GalerkinPlan(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
               const SpgemmOptions& options = {})
      : GalerkinPlan(detail::GalerkinOptions(R, A, P, options), exec, R, A, P) {}

  GalerkinPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& P,
               const SpgemmOptions& options = {})
      : GalerkinPlan(exec, P, A, P, detail::with_r_from_p(options)) {}

  [[nodiscard]] std::int64_t products() const { return left_.products() + right_.products(); }

  /// The memory that the plan holds, besides C's pattern.
  [[nodiscard]] std::size_t bytes() const {
    return left_.bytes() + detail::matrix_bytes<Matrix>(ra_.rows(), ra_.nnz()) + right_.bytes();
  }

  void numeric(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
               const Matrix& C) const {
    this->check("Keyfold::GalerkinPlan::numeric", {{"A", A, a_}, {"P", P, p_}, {"R", R, r_}}, C);
    left_.numeric(exec, R, A, ra_);
    right_.numeric(exec, ra_, P, C);
  }

  /// With P for R.
  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& P,
               const Matrix& C) const {
    numeric(exec, P, A, P, C);
  }

 private:
  GalerkinPlan(const detail::GalerkinOptions& steps, const ExecutionSpace& exec, const Matrix& R,
               const Matrix& A, const Matrix& P)
      : r_(detail::extents_of(R)),
        a_(detail::extents_of(A)),
        p_(detail::extents_of(P)),
        left_(exec, R, A, steps.left),
        ra_(left_.make_result(exec)),
        right_(exec, ra_, P, steps.right) {
    this->set_result(ra_.rows(), detail::extents_of(P, steps.right.op_b).columns, right_.row_map(),
                     right_.entries());
  }

  detail::Extents r_;
  detail::Extents a_;
  detail::Extents p_;
  SpgemmPlan<ExecutionSpace, Matrix> left_;
  Matrix ra_;
  SpgemmPlan<ExecutionSpace, Matrix> right_;
};

}  // namespace Keyfold
