#pragma once

#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>
#include <Keyfold/spgemm/detail/Smoother.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstddef>

namespace Keyfold {

/// One value for each row of a matrix.
template <SparseMatrix Matrix>
using DiagonalFor = Kokkos::View<const typename Matrix::value_type*, typename Matrix::memory_space>;

/// (I − ωD⁻¹A)·B, with the entries of both B and A·B. A is square, and need not store its diagonal.
/// It waits for `exec`, and throws as spgemm does.
template <SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
[[nodiscard]] Matrix jacobi(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                            typename Matrix::value_type omega,
                            const DiagonalFor<Matrix>& inverse_diagonal,
                            SpgemmOptions options = {}) {
  const Kokkos::Profiling::ScopedRegion region("Keyfold::jacobi");
  detail::check_shapes(A, B, options);
  const Matrix smoother = detail::make_smoother(exec, A, options);
  detail::set_smoother(exec, smoother, A, omega, inverse_diagonal);
  return spgemm(exec, smoother, B, options);
}

/// A Jacobi product whose values change. PlannedResult has the contract.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class JacobiPlan : public PlannedResult<Matrix> {
 public:
  JacobiPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
             SpgemmOptions options = {})
      : a_(detail::extents_of(A)),
        b_(detail::extents_of(B)),
        smoother_(detail::make_smoother(exec, A, options)),
        product_(exec, smoother_, B, options) {
    this->set_result(a_.rows, detail::extents_of(B, options.op_b).columns, product_.row_map(),
                     product_.entries());
  }

  /// The memory that the plan holds, besides C's pattern.
  [[nodiscard]] std::size_t bytes() const {
    return detail::matrix_bytes<Matrix>(a_.rows, smoother_.nnz()) + product_.bytes();
  }

  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
               typename Matrix::value_type omega, const DiagonalFor<Matrix>& inverse_diagonal,
               const Matrix& C) const {
    this->check("Keyfold::JacobiPlan::numeric", {{"A", A, a_}, {"B", B, b_}}, C);
    detail::set_smoother(exec, smoother_, A, omega, inverse_diagonal);
    product_.numeric(exec, smoother_, B, C);
  }

 private:
  detail::Extents a_;
  detail::Extents b_;
  Matrix smoother_;
  SpgemmPlan<ExecutionSpace, Matrix> product_;
};

}  // namespace Keyfold
