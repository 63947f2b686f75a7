#pragma once

#include <Keyfold/AllocationError.hpp>
#include <Keyfold/sparse/detail/TransposeSteps.hpp>
#include <Keyfold/sparse/detail/WithValues.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/detail/Engine.hpp>
#include <Keyfold/spgemm/detail/Prepared.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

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

/// A plan's operand after its Operation, with room for the values if that is a transpose.
template <class ExecutionSpace, SparseMatrix Matrix>
class PlannedOperation {
  using Value = typename Matrix::value_type;

 public:
  PlannedOperation(const ExecutionSpace& exec, Operation operation, const char* subject,
                   const Matrix& M) {
    if (operation != Operation::none) {
      const bool conjugate = operation == Operation::conjugate_transpose;
      transpose_ = with_values(exec, "Keyfold::transpose::values",
                               steps_.emplace(exec, subject, M, conjugate).result());
    }
  }

  [[nodiscard]] const Matrix& pattern(const Matrix& M) const { return steps_ ? transpose_ : M; }
  [[nodiscard]] bool has_scratch() const { return steps_.has_value(); }

  [[nodiscard]] const Value* values(const ExecutionSpace& exec, const Value* given) const {
    if (!steps_) return given;
    steps_->numeric(exec, given, transpose_.values().data());
    return transpose_.values().data();
  }

  /// Lets go of the transpose if `plan`, which has it for A, can read the original's values.
  template <class Plan>
  void hand_over(const ExecutionSpace& exec, Plan& plan) {
    if (steps_ && !steps_->conjugates() && plan.read_a_through(exec, steps_->origins())) {
      steps_.reset();
      transpose_ = {};
    }
  }

  [[nodiscard]] std::size_t bytes() const {
    return steps_ ? steps_->bytes() + matrix_bytes<Matrix>(transpose_.rows(), transpose_.nnz()) : 0;
  }

 private:
  std::optional<TransposeSteps<Matrix>> steps_;
  Matrix transpose_;
};

/// The work of a SpgemmPlan, and of the products within other plans.
template <class ExecutionSpace, SparseMatrix Matrix>
class ProductSteps {
  using Value = typename Matrix::value_type;
  using Plan = typename Engine<ExecutionSpace, Matrix>::Plan;

 public:
  template <class AnyMask>
  ProductSteps(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, const AnyMask& mask,
               const SpgemmOptions& options)
      : ProductSteps(admit(A, B, options), exec, A, B, mask) {}

  [[nodiscard]] const Matrix& result() const { return result_; }
  [[nodiscard]] std::int64_t products() const { return plan_.products(); }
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
        plan_(build(exec, op_a_.pattern(A), op_b_.pattern(B), mask, options)),
        result_(WithoutValues{}, op_a_.pattern(A).rows(), op_b_.pattern(B).columns(),
                plan_.row_map(), plan_.entries()) {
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
  Matrix result_;
};

}  // namespace Keyfold::detail
