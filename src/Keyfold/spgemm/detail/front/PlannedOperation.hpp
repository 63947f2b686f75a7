#pragma once

#include <Keyfold/sparse/detail/NewArrays.hpp>
#include <Keyfold/sparse/detail/transpose/TransposeSteps.hpp>
#include <Keyfold/spgemm/detail/engine/Bytes.hpp>

#include <cstddef>
#include <optional>

namespace Keyfold::detail {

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

}  // namespace Keyfold::detail
