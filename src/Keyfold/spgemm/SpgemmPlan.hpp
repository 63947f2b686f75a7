#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/sparse/Transpose.hpp>
#include <Keyfold/spgemm/Mask.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/detail/Engine.hpp>
#include <Keyfold/spgemm/detail/Prepared.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold {

/// A product whose values change. PlannedResult has the contract; the constructors throw as spgemm
/// does.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class SpgemmPlan : public PlannedResult<Matrix> {
 public:
  SpgemmPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
             const SpgemmOptions& options = {})
      : SpgemmPlan(Region("Keyfold::SpgemmPlan::symbolic"), exec, A, B, detail::NoMask{},
                   detail::admit(A, B, options)) {}

  SpgemmPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
             const MaskFor<Matrix>& mask, const SpgemmOptions& options = {})
      : SpgemmPlan(Region("Keyfold::SpgemmPlan::symbolic"), exec, A, B, mask,
                   detail::admit(A, B, options)) {}

  /// The number of multiplications in the product, were there no mask.
  [[nodiscard]] std::int64_t products() const { return plan_.products(); }

  /// The memory that the plan holds, besides C's pattern.
  [[nodiscard]] std::size_t bytes() const { return plan_.bytes() + op_a_.bytes() + op_b_.bytes(); }

  template <SemiringFor<typename Matrix::value_type> Semiring = PlusTimes>
  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
               const Matrix& C) const {
    const Region region("Keyfold::SpgemmPlan::numeric");
    this->check("Keyfold::SpgemmPlan::numeric", {{"A", A, a_}, {"B", B, b_}}, C);
    const auto* a = op_a_.values(exec, A);
    plan_.template numeric<Semiring>(exec, a, op_b_.values(exec, B), C.values().data());
  }

 private:
  using Region = Kokkos::Profiling::ScopedRegion;
  using Plan = typename detail::Engine<ExecutionSpace, Matrix>::Plan;

  template <class AnyMask>
  SpgemmPlan(const Region& /*open*/, const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
             const AnyMask& mask, const SpgemmOptions& options)
      : a_(detail::extents_of(A)),
        b_(detail::extents_of(B)),
        op_a_(exec, options.op_a, "Keyfold::spgemm: A", A),
        op_b_(exec, options.op_b, "Keyfold::spgemm: B", B),
        plan_(build(exec, op_a_.pattern(A), op_b_.pattern(B), mask, options)) {
    this->set_result(op_a_.pattern(A).rows(), op_b_.pattern(B).columns(), plan_.row_map(),
                     plan_.entries());
    op_a_.hand_over(exec, plan_);
  }

  template <class AnyMask>
  static Plan build(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                    const AnyMask& mask, SpgemmOptions options) {
    return detail::with_mask(exec, mask, A, B, options, [&](const auto& pattern) {
      return Plan(exec, A, B, pattern, options);
    });
  }

  detail::Extents a_;
  detail::Extents b_;
  detail::PlannedOperation<ExecutionSpace, Matrix> op_a_;
  detail::PlannedOperation<ExecutionSpace, Matrix> op_b_;
  Plan plan_;
};

}  // namespace Keyfold
