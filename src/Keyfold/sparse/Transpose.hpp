#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/sparse/detail/transpose/TransposePattern.hpp>
#include <Keyfold/sparse/detail/transpose/TransposeSteps.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace Keyfold {

/// Whether a transpose also conjugates. It matters only for complex values.
enum class Conjugate : bool {
  no,  ///< gives Aᵀ
  yes  ///< gives Aᴴ
};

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

/// A transpose that is repeated for new values on one pattern. PlannedResult has the contract.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class TransposePlan : public PlannedResult<Matrix, detail::TransposeSteps<Matrix>> {
  using Steps = detail::TransposeSteps<Matrix>;
  using Base = PlannedResult<Matrix, Steps>;
  using typename Base::ConstValues;
  using typename Base::Values;

 public:
  /// Finds where each entry of A goes. It waits for `exec`, and throws as transpose does.
  TransposePlan(const ExecutionSpace& exec, const Matrix& A, Conjugate conjugate = Conjugate::no)
      : Base("Keyfold::TransposePlan::numeric", exec, {{"A", A}},
             Steps(exec, "Keyfold::TransposePlan: A", A, conjugate == Conjugate::yes)) {}

  /// Sets C to the transpose of A, after checking both patterns, which waits for `exec`.
  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& C) const {
    this->check_patterns(exec, {A}, C);
    numeric(exec, A.values(), C.values());
  }

  /// Sets C's values `c` from A's values `a`, with no check of the patterns.
  void numeric(const ExecutionSpace& exec, const ConstValues& a, const Values& c) const {
    const auto turn = this->begin_numeric(exec, {a}, c);
    this->steps().numeric(exec, a.data(), c.data());
  }
};

}  // namespace Keyfold
