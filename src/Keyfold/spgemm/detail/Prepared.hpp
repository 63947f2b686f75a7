#pragma once

#include <Keyfold/sparse/detail/Identity.hpp>
#include <Keyfold/sparse/detail/TransposePattern.hpp>
#include <Keyfold/spgemm/Mask.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/Checks.hpp>
#include <Keyfold/spgemm/detail/Contract.hpp>
#include <Keyfold/spgemm/detail/Engine.hpp>

#include <cstddef>
#include <stdexcept>
#include <string>

// From what a caller gives to what an engine takes. What is copied on the way is working memory,
// and is charged to the options' limit before it is made.

namespace Keyfold::detail {

inline void charge(SpgemmOptions& options, std::size_t bytes) {
  if (options.workspace_bytes) {
    check_workspace(bytes, *options.workspace_bytes);
    *options.workspace_bytes -= bytes;
  }
}

/// `op_a` applies to `left`, and `op_b` to `right`.
template <SparseMatrix Matrix>
void charge_transposes(SpgemmOptions& options, const Matrix& left, const Matrix& right) {
  charge(options, (options.op_a != Operation::none ? most_transpose_bytes(left) : 0) +
                      (options.op_b != Operation::none ? most_transpose_bytes(right) : 0));
}

/// Checks the shapes, and returns the options that are left for the engine.
template <SparseMatrix Matrix>
SpgemmOptions admit(const Matrix& A, const Matrix& B, SpgemmOptions options) {
  check_shapes(A, B, options);
  charge_transposes(options, A, B);
  return options;
}

template <class ExecutionSpace, SparseMatrix Matrix>
Matrix apply(const ExecutionSpace& exec, Operation operation, const char* subject,
             const Matrix& M) {
  return operation == Operation::none
             ? M
             : transposed(exec, subject, M, operation == Operation::conjugate_transpose);
}

/// A checked mask, with a sorted copy of its pattern if it needs one.
template <SparseMatrix Matrix>
class PreparedMask {
 public:
  template <class ExecutionSpace>
  PreparedMask(const ExecutionSpace& exec, const MaskFor<Matrix>& mask, const Matrix& A,
               const Matrix& B, SpgemmOptions& options)
      : matrix_(Matrix(WithoutValues{}, mask.rows, mask.columns, mask.row_map, mask.entries)),
        complemented_(mask.complemented) {
    if (mask.rows != A.rows() || mask.columns != B.columns()) {
      throw std::invalid_argument("Keyfold::spgemm: the mask is " + extents_of(matrix_).shape() +
                                  ", but the product is " +
                                  Extents{extents_of(A).rows, extents_of(B).columns}.shape());
    }
    if (!check_pattern(exec, "Keyfold::spgemm: the mask", matrix_).sorted()) {
      // The identity, the plan's copies of both patterns, and the result.
      charge(options, 2 * (matrix_bytes<Matrix>(mask.rows, mask.rows) +
                           matrix_bytes<Matrix>(mask.rows, matrix_.nnz())));
      const typename Engine<ExecutionSpace, Matrix>::Plan sorted(
          exec, identity<Matrix>(exec, mask.rows), matrix_, NoMask{},
          {.reuse_bytes = 0, .workspace_bytes = options.workspace_bytes});
      matrix_ =
          Matrix(WithoutValues{}, mask.rows, mask.columns, sorted.row_map(), sorted.entries());
    }
  }

  [[nodiscard]] auto get() const {
    return MaskPattern<typename Matrix::index_type, typename Matrix::offset_type>{
        pattern_of(matrix_), complemented_};
  }

 private:
  Matrix matrix_;
  bool complemented_;
};

/// Calls `use(mask)` with the mask as engines take it. `use` must be done with it on return.
template <class ExecutionSpace, SparseMatrix Matrix, class AnyMask, class Use>
auto with_mask(const ExecutionSpace& exec, const AnyMask& mask, const Matrix& A, const Matrix& B,
               SpgemmOptions& options, const Use& use) {
  if constexpr (is_mask<AnyMask>) {
    return use(PreparedMask<Matrix>(exec, mask, A, B, options).get());
  } else {
    return use(mask);
  }
}

}  // namespace Keyfold::detail
