#pragma once

#include <Keyfold/AllocationError.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/detail/engine/ChooseEngine.hpp>
#include <Keyfold/spgemm/detail/front/Budget.hpp>
#include <Keyfold/spgemm/detail/front/PlannedOperation.hpp>
#include <Keyfold/spgemm/detail/front/PreparedMask.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail {

/// `Steps(arguments..., options)`. Recordings only make a plan faster, so if memory runs out, it is
/// made again with none.
template <class Steps, class... Arguments>
Steps plan_within_memory(SpgemmOptions options, const Arguments&... arguments) {
  const Kokkos::Profiling::ScopedRegion region("Keyfold::plan::symbolic");
  try {
    return Steps(arguments..., options);
  } catch (const AllocationError&) {
    if (options.reuse_bytes == 0) throw;
  }
  options.reuse_bytes = 0;
  return Steps(arguments..., options);
}

/// The work of a SpgemmPlan, and of the products within other plans.
template <class ExecutionSpace, SparseMatrix Matrix>
class ProductSteps {
  using Value = typename Matrix::value_type;
  using Plan = PlanFor<ExecutionSpace, Matrix>;

 public:
  template <class AnyMask>
  ProductSteps(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, const AnyMask& mask,
               const SpgemmOptions& options)
      : ProductSteps(check_and_budget(A, B, options), exec, A, B, mask) {}

  [[nodiscard]] const Matrix& result() const { return plan_.result(); }
  [[nodiscard]] std::int64_t terms() const { return plan_.terms(); }
  [[nodiscard]] std::size_t bytes() const { return plan_.bytes() + op_a_.bytes() + op_b_.bytes(); }

  [[nodiscard]] bool has_scratch() const {
    return plan_.has_scratch() || op_a_.has_scratch() || op_b_.has_scratch();
  }

  template <class Semiring = PlusTimes>
  void numeric(const ExecutionSpace& exec, const Value* a, const Value* b, Value* c) const {
    const Kokkos::Profiling::ScopedRegion region("Keyfold::SpgemmPlan::numeric");
    a = op_a_.values(exec, a);
    plan_.template numeric<Semiring>(exec, a, op_b_.values(exec, b), c);
  }

 private:
  template <class AnyMask>
  ProductSteps(SpgemmOptions options, const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
               const AnyMask& mask)
      : op_a_(exec, options.op_a, "Keyfold::spgemm: A", A),
        op_b_(exec, options.op_b, "Keyfold::spgemm: B", B),
        plan_(build(exec, op_a_.pattern(A), op_b_.pattern(B), mask, options)) {
    op_a_.hand_over(exec, plan_);
  }

  template <class AnyMask>
  static Plan build(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                    const AnyMask& mask, SpgemmOptions options) {
    return with_mask(exec, mask, A, B, options,
                     [&](const auto& pattern) { return Plan(exec, A, B, pattern, options); });
  }

  PlannedOperation<ExecutionSpace, Matrix> op_a_;
  PlannedOperation<ExecutionSpace, Matrix> op_b_;
  Plan plan_;
};

}  // namespace Keyfold::detail
