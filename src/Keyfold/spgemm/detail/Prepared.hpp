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
#include <optional>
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

/// Checks the shapes, and returns the options that are left for the engine.
template <SparseMatrix Matrix>
SpgemmOptions admit(const Matrix& A, const Matrix& B, SpgemmOptions options) {
  check_shapes(A, B, options);
  charge(options, (options.op_a != Operation::none ? most_transpose_bytes(A) : 0) +
                      (options.op_b != Operation::none ? most_transpose_bytes(B) : 0));
  return options;
}

template <class ExecutionSpace, SparseMatrix Matrix>
Matrix apply(const ExecutionSpace& exec, Operation operation, const char* subject,
             const Matrix& M) {
  return operation == Operation::none
             ? M
             : transposed(exec, subject, M, operation == Operation::conjugate_transpose);
}

/// Likewise for a plan's operand, with room for the values of its transpose.
template <class ExecutionSpace, SparseMatrix Matrix>
class PlannedOperation {
 public:
  PlannedOperation(const ExecutionSpace& exec, Operation operation, const char* subject,
                   const Matrix& M)
      : conjugate_(operation == Operation::conjugate_transpose) {
    if (operation != Operation::none) {
      const auto& moved = moved_.emplace(transpose_pattern(exec, subject, M));
      transpose_ = Matrix(M.columns(), M.rows(), moved.row_map, moved.entries,
                          allocate<typename Matrix::value_type, typename Matrix::memory_space>(
                              exec, "Keyfold::transpose::values", M.nnz()));
    }
  }

  [[nodiscard]] const Matrix& pattern(const Matrix& M) const { return moved_ ? transpose_ : M; }

  [[nodiscard]] const auto* values(const ExecutionSpace& exec, const Matrix& M) const {
    if (moved_) {
      transpose_values(exec, *moved_, M, transpose_, conjugate_);
    }
    return pattern(M).values().data();
  }

  /// Lets go of the transpose if `plan`, which has it for A, can read the original's values.
  template <class Plan>
  void hand_over(const ExecutionSpace& exec, Plan& plan) {
    if (moved_ && !conjugate_ && plan.read_a_through(exec, moved_->origins.data())) {
      moved_.reset();
      transpose_ = {};
    }
  }

  [[nodiscard]] std::size_t bytes() const {
    const std::size_t nnz = transpose_.nnz();
    return moved_ ? (nnz * sizeof(typename Matrix::offset_type)) +
                        matrix_bytes<Matrix>(transpose_.rows(), nnz)
                  : 0;
  }

 private:
  bool conjugate_;
  std::optional<TransposedPattern<Matrix>> moved_;
  Matrix transpose_;
};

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
