#pragma once

#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace Keyfold::detail {

/// What a plan learns from the patterns, which it may keep pointing to, as to its Workspace.
///
/// `record` completes the columns of `result()`, and gives a Recording if one fits the budget.
/// `numeric` sets C's values without one. `terms()` counts those that a mask drops too.
template <class T, class Exec, class Matrix, class Recording>
concept SymbolicPhase = requires(const T symbolic, Exec exec, std::size_t budget,
                                 Arithmetic<typename Matrix::value_type, PlusTimes> values) {
  { symbolic.result() } -> std::convertible_to<Matrix>;
  { symbolic.terms() } -> std::same_as<std::int64_t>;
  { symbolic.record(exec, budget) } -> std::same_as<std::optional<Recording>>;
  symbolic.numeric(exec, values);
};

/// Where each term goes, so that `replay` sets C's values with no search. One that `stands_alone`
/// needs nothing of the symbolic phase that made it.
template <class T, class Exec, class Matrix>
concept RecordedTerms = requires(const T recording, Exec exec,
                                 Arithmetic<typename Matrix::value_type, PlusTimes> values) {
  { T::stands_alone } -> std::convertible_to<bool>;
  { recording.bytes() } -> std::same_as<std::size_t>;
  recording.replay(exec, values);
};

/// What the public functions ask of the code that multiplies. `count` gives nnz(A·B).
///
/// - Operands are transposed already, and their shapes fit. Their contents have not been checked.
/// - The mask is NoMask or a MaskPattern. Code for masks is compiled only for the latter.
/// - All memory but the result comes from the Workspace, which throws past its limit. An engine
///   sizes what is optional to stay within that.
/// - With `options.reproducible`, sums start at the identity and take each `rounded_product` in
///   the order of A's row and then of B's. An engine may always do so.
template <class E, class Exec, class Matrix>
concept Engine = RecordedTerms<typename E::Recording, Exec, Matrix> &&
                 SymbolicPhase<typename E::Symbolic, Exec, Matrix, typename E::Recording> &&
                 requires(Exec exec, Matrix A, SpgemmOptions options,
                          Workspace<typename Matrix::memory_space>& workspace) {
                   {
                     E::template multiply<PlusTimes>(exec, A, A, NoMask{}, options, workspace)
                   } -> std::same_as<Matrix>;
                   { E::count(exec, A, A, workspace) } -> std::same_as<std::size_t>;
                   { typename E::Symbolic(exec, A, A, NoMask{}, options, workspace) };
                 };

/// One that may be able to form R·A·P in one pass, within a limit on its memory.
template <class E, class Exec, class Matrix>
concept FusingEngine = requires(Exec exec, Matrix A, std::optional<std::size_t> limit) {
  { E::fuse(exec, A, A, A, limit) } -> std::same_as<std::optional<Matrix>>;
};

}  // namespace Keyfold::detail
