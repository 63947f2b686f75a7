#pragma once

#include <Keyfold/sparse/Coefficient.hpp>
#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/sparse/detail/add/Union.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>
#include <Keyfold/spgemm/detail/add/AddSteps.hpp>
#include <Keyfold/spgemm/detail/add/Addends.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace Keyfold {

/// αA + βB, with the entries of both, in sorted rows. It is fastest if theirs are sorted too.
/// The values of a matrix whose coefficient is zero do not count, even if they are not finite.
/// It waits for `exec`, and throws as spgemm does.
template <SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
[[nodiscard]] Matrix add(const ExecutionSpace& exec, Coefficient<typename Matrix::value_type> alpha,
                         const Matrix& A, Coefficient<typename Matrix::value_type> beta,
                         const Matrix& B) {
  using Value = typename Matrix::value_type;
  const Kokkos::Profiling::ScopedRegion region("Keyfold::add");
  detail::check_same_shape(A, B);
  const auto stats =
      detail::inspect_patterns<true>(exec, detail::pattern_of(A), detail::pattern_of(B));
  const bool ready = stats.faults == 0 && stats.sorted();
  const Matrix a = ready ? A : detail::sorted(exec, "Keyfold::add: A", A);
  const Matrix b = ready ? B : detail::sorted(exec, "Keyfold::add: B", B);
  const detail::Union both(exec, a, b);
  const auto values = detail::allocate<Value, typename Matrix::memory_space>(
      exec, "Keyfold::add::values", both.entries.size());
  both.fill(exec, detail::AddValues<Value>{alpha, beta, a.values().data(), b.values().data(),
                                           values.data()});
  return Matrix(A.rows(), A.columns(), both.row_map, both.entries, values);
}

/// A sum that is repeated for new values on the same patterns. PlannedResult has the contract.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class AddPlan : public PlannedResult<Matrix, detail::AddSteps<ExecutionSpace, Matrix>> {
  using Steps = detail::AddSteps<ExecutionSpace, Matrix>;
  using Base = PlannedResult<Matrix, Steps>;
  using Scalar = Coefficient<typename Matrix::value_type>;
  using typename Base::ConstValues;
  using typename Base::Values;

 public:
  /// Finds the union of the two patterns. It waits for `exec`, and throws as add does.
  AddPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B)
      : Base("Keyfold::AddPlan::numeric", exec, {{"A", A}, {"B", B}},
             detail::plan_within_memory<Steps>({}, exec, A, B)) {}

  /// Sets C to αA + βB, after checking the three patterns, which waits for `exec`.
  void numeric(const ExecutionSpace& exec, Scalar alpha, const Matrix& A, Scalar beta,
               const Matrix& B, const Matrix& C) const {
    this->check_patterns(exec, {A, B}, C);
    numeric(exec, alpha, A.values(), beta, B.values(), C.values());
  }

  /// Sets C's values `c` from those of A and B, with no check of the patterns.
  void numeric(const ExecutionSpace& exec, Scalar alpha, const ConstValues& a, Scalar beta,
               const ConstValues& b, const Values& c) const {
    const auto turn = this->begin_numeric(exec, {a, b}, c);
    this->steps().numeric(exec, {alpha, beta, a.data(), b.data(), c.data()});
  }
};

}  // namespace Keyfold
