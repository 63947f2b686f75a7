#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/sparse/detail/TransposePattern.hpp>
#include <Keyfold/sparse/detail/TransposeSteps.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace Keyfold {

enum class Conjugate : bool { no, yes };

/// The transpose of `A`, with sorted rows. Entries that repeat stay apart, in their order in `A`,
/// so the result is the same on every run and backend.
///
/// Runs on `exec`, and waits for it. Throws std::invalid_argument if the row map or a column of `A`
/// is out of range, and AllocationError.
template <SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
[[nodiscard]] Matrix transpose(const ExecutionSpace& exec, const Matrix& A,
                               Conjugate conjugate = Conjugate::no) {
  const Kokkos::Profiling::ScopedRegion region("Keyfold::transpose");
  return detail::transposed(exec, "Keyfold::transpose: A", A, conjugate == Conjugate::yes);
}

/// A transpose whose values change. PlannedResult has the contract.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class TransposePlan : public PlannedResult<Matrix, detail::TransposeSteps<Matrix>> {
  using Steps = detail::TransposeSteps<Matrix>;
  using Base = PlannedResult<Matrix, Steps>;
  using typename Base::ConstValues;
  using typename Base::Values;

 public:
  TransposePlan(const ExecutionSpace& exec, const Matrix& A, Conjugate conjugate = Conjugate::no)
      : Base("Keyfold::TransposePlan::numeric", exec, {{"A", A}},
             Steps(exec, "Keyfold::TransposePlan: A", A, conjugate == Conjugate::yes)) {}

  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& C) const {
    this->check_patterns(exec, {A}, C);
    numeric(exec, A.values(), C.values());
  }

  void numeric(const ExecutionSpace& exec, const ConstValues& a, const Values& c) const {
    const auto turn = this->begin_numeric(exec, {a}, c);
    this->steps().numeric(exec, a.data(), c.data());
  }
};

}  // namespace Keyfold
