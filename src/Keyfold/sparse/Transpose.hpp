#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/sparse/detail/TransposePattern.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstddef>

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
class TransposePlan : public PlannedResult<Matrix> {
 public:
  TransposePlan(const ExecutionSpace& exec, const Matrix& A, Conjugate conjugate = Conjugate::no)
      : a_(detail::extents_of(A)),
        conjugate_(conjugate == Conjugate::yes),
        pattern_(detail::transpose_pattern(exec, "Keyfold::TransposePlan: A", A)) {
    this->set_result(a_.columns, a_.rows, pattern_.row_map, pattern_.entries);
  }

  /// The memory that the plan holds, besides C's pattern.
  [[nodiscard]] std::size_t bytes() const { return a_.nnz * sizeof(typename Matrix::offset_type); }

  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& C) const {
    this->check("Keyfold::TransposePlan::numeric", {{"A", A, a_}}, C);
    detail::transpose_values(exec, pattern_, A, C, conjugate_);
  }

 private:
  detail::Extents a_;
  bool conjugate_;
  detail::TransposedPattern<Matrix> pattern_;
};

}  // namespace Keyfold
