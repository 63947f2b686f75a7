#pragma once

#include <Keyfold/sparse/Coefficient.hpp>
#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>
#include <Keyfold/spgemm/detail/jacobi/JacobiSteps.hpp>
#include <Keyfold/spgemm/detail/jacobi/Smoother.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace Keyfold {

/// One value for each row of a matrix.
template <SparseMatrix Matrix>
using DiagonalFor = typename Matrix::const_values_type;

/// (I − ωD⁻¹A)·B, with the entries of both I·B and A·B. A need not store its diagonal. It may have
/// more columns than rows, as one rank's part of a distributed matrix does; I has its shape.
/// It waits for `exec`, and throws as spgemm does.
template <SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
[[nodiscard]] Matrix jacobi(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                            Coefficient<typename Matrix::value_type> omega,
                            const DiagonalFor<Matrix>& inverse_diagonal,
                            SpgemmOptions options = {}) {
  using Value = typename Matrix::value_type;
  const Kokkos::Profiling::ScopedRegion region("Keyfold::jacobi");
  detail::check_shapes(A, B, options);
  const Matrix smoother = detail::make_smoother(exec, A, options);
  detail::set_smoother(exec, smoother, A.values().data(), omega, inverse_diagonal);
  return detail::with_semiring_for<Value>(omega, [&]<class Semiring>(Semiring) {
    return spgemm<Semiring>(exec, smoother, B, options);
  });
}

/// A Jacobi product that is repeated for new values on the same patterns. PlannedResult has the
/// contract.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class JacobiPlan : public PlannedResult<Matrix, detail::JacobiSteps<ExecutionSpace, Matrix>> {
  using Steps = detail::JacobiSteps<ExecutionSpace, Matrix>;
  using Base = PlannedResult<Matrix, Steps>;
  using Scalar = Coefficient<typename Matrix::value_type>;
  using typename Base::ConstValues;
  using typename Base::Values;

 public:
  /// Plans (I − ωD⁻¹A)·B for any ω and D. It waits for `exec`, and throws as jacobi does.
  JacobiPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
             const SpgemmOptions& options = {})
      : Base("Keyfold::JacobiPlan::numeric", exec, {{"A", A}, {"B", B}},
             detail::plan_within_memory<Steps>(options, exec, A, B)) {}

  /// Sets C to (I − ωD⁻¹A)·B, after checking the three patterns, which waits for `exec`. Throws
  /// std::invalid_argument unless `inverse_diagonal` has one value for each row of A.
  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, Scalar omega,
               const DiagonalFor<Matrix>& inverse_diagonal, const Matrix& C) const {
    this->check_patterns(exec, {A, B}, C);
    numeric(exec, A.values(), B.values(), omega, inverse_diagonal, C.values());
  }

  /// Sets C's values `c` from those of A and B, with no check of the patterns.
  void numeric(const ExecutionSpace& exec, const ConstValues& a, const ConstValues& b, Scalar omega,
               const DiagonalFor<Matrix>& inverse_diagonal, const Values& c) const {
    const auto turn = this->begin_numeric(exec, {a, b}, c);
    this->steps().numeric(exec, a.data(), b.data(), omega, inverse_diagonal, c.data());
  }
};

}  // namespace Keyfold
