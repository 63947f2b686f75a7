#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/Transpose.hpp>
#include <Keyfold/spgemm/Mask.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/front/Multiply.hpp>

#include <concepts>

namespace Keyfold {

/// C = A·B, with sorted rows. An entry that cancels to zero is kept.
///
/// All work runs on `exec`, which it waits for. Throws std::invalid_argument for a malformed matrix
/// or shapes that do not fit, std::overflow_error if nnz(C) passes the offset type, and
/// AllocationError. A and B are only read.
template <class Semiring = PlusTimes, SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
  requires SemiringFor<Semiring, typename Matrix::value_type>
[[nodiscard]] Matrix spgemm(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                            const SpgemmOptions& options = {}) {
  return detail::multiply<Semiring>(exec, A, B, detail::NoMask{}, nullptr, options);
}

/// C = A·B, in the caller's working memory. It may still be running on return, so fence before
/// freeing an operand's memory other than through its View.
template <class Semiring = PlusTimes, SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
  requires SemiringFor<Semiring, typename Matrix::value_type>
[[nodiscard]] Matrix spgemm(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                            Workspace<typename Matrix::memory_space>& workspace,
                            const SpgemmOptions& options = {}) {
  const auto turn = workspace.turnstile().enter(exec);
  return detail::multiply<Semiring>(exec, A, B, detail::NoMask{}, &workspace, options);
}

/// The entries of A·B that `mask` admits. It waits for `exec`.
template <class Semiring = PlusTimes, SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
  requires SemiringFor<Semiring, typename Matrix::value_type>
[[nodiscard]] Matrix spgemm(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                            const MaskFor<Matrix>& mask, const SpgemmOptions& options = {}) {
  return detail::multiply<Semiring>(exec, A, B, mask, nullptr, options);
}

/// The entries of A·B that `mask` admits, in the caller's working memory. It waits for `exec`.
template <class Semiring = PlusTimes, SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
  requires SemiringFor<Semiring, typename Matrix::value_type>
[[nodiscard]] Matrix spgemm(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                            const MaskFor<Matrix>& mask,
                            Workspace<typename Matrix::memory_space>& workspace,
                            const SpgemmOptions& options = {}) {
  const auto turn = workspace.turnstile().enter(exec);
  return detail::multiply<Semiring>(exec, A, B, mask, &workspace, options);
}

/// @cond
/// Names the rule that a call breaks, which a list of the four overloads above would bury.
template <class Semiring = PlusTimes, class ExecutionSpace, SparseMatrix Left, SparseMatrix Right>
  requires(!(std::same_as<Left, Right> && ExecutionSpaceFor<ExecutionSpace, Left> &&
             SemiringFor<Semiring, typename Left::value_type>))
Left spgemm(const ExecutionSpace& /*exec*/, const Left& A, const Right& /*B*/,
            const auto&... /*rest*/) {
  static_assert(std::same_as<Left, Right>, "Keyfold::spgemm: the operands must have one type");
  // Named, or the compiler would go on to explain each concept at length.
  constexpr bool reaches = ExecutionSpaceFor<ExecutionSpace, Left>;
  constexpr bool is_semiring = SemiringFor<Semiring, typename Left::value_type>;
  static_assert(reaches,
                "Keyfold::spgemm: the first argument must be an execution space instance that can "
                "reach the matrices' memory");
  static_assert(is_semiring,
                "Keyfold::spgemm: a semiring needs a static multiply(a, b), and a merge rule Add "
                "that takes the matrices' values");
  return A;
}
/// @endcond

}  // namespace Keyfold
