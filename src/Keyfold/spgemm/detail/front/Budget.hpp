#pragma once

#include <Keyfold/sparse/detail/transpose/TransposePattern.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/front/Checks.hpp>

#include <cstddef>

// From what a caller gives to what an engine takes. What is copied on the way is working memory,
// and is charged to the options' limit before it is made.

namespace Keyfold::detail {

inline void spend_workspace(SpgemmOptions& options, std::size_t bytes) {
  if (options.workspace_bytes) {
    check_workspace(bytes, *options.workspace_bytes);
    *options.workspace_bytes -= bytes;
  }
}

/// `op_a` applies to `left`, and `op_b` to `right`.
template <SparseMatrix Matrix>
void spend_on_transposes(SpgemmOptions& options, const Matrix& left, const Matrix& right) {
  spend_workspace(options, (options.op_a != Operation::none ? most_transpose_bytes(left) : 0) +
                               (options.op_b != Operation::none ? most_transpose_bytes(right) : 0));
}

/// Checks the shapes, and returns the options that are left for the engine.
template <SparseMatrix Matrix>
SpgemmOptions check_and_budget(const Matrix& A, const Matrix& B, SpgemmOptions options) {
  check_shapes(A, B, options);
  spend_on_transposes(options, A, B);
  return options;
}

template <class ExecutionSpace, SparseMatrix Matrix>
Matrix apply(const ExecutionSpace& exec, Operation operation, const char* subject,
             const Matrix& M) {
  return operation == Operation::none
             ? M
             : transposed(exec, subject, M, operation == Operation::conjugate_transpose);
}

}  // namespace Keyfold::detail
