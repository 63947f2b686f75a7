#pragma once

#include <Keyfold/sparse/detail/Identity.hpp>
#include <Keyfold/spgemm/Mask.hpp>
#include <Keyfold/spgemm/detail/engine/Bytes.hpp>
#include <Keyfold/spgemm/detail/engine/ChooseEngine.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/front/Budget.hpp>

#include <stdexcept>

namespace Keyfold::detail {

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
      spend_workspace(options, 2 * (matrix_bytes<Matrix>(mask.rows, mask.rows) +
                                    matrix_bytes<Matrix>(mask.rows, matrix_.nnz())));
      matrix_ = PlanFor<ExecutionSpace, Matrix>(
                    exec, identity<Matrix>(exec, mask.rows), matrix_, NoMask{},
                    {.reuse_bytes = 0, .workspace_bytes = options.workspace_bytes})
                    .result();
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
