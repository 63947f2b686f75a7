#pragma once

#include <Keyfold/sparse/Operation.hpp>

#include <cstddef>
#include <optional>

namespace Keyfold {

// NOLINTBEGIN(readability-redundant-member-init): so that callers may leave any member out
/// The settings of a matrix product or of its plan. Any member may be left out.
struct SpgemmOptions {
  /// The most memory that a plan spends on recording where each term goes, which makes
  /// `numeric` several times faster. A plan that would need more does without.
  /// Unset, it is twice the size of A, B and C together.
  std::optional<std::size_t> reuse_bytes{};

  /// The most working memory that a product takes, besides its result. One that cannot do with so
  /// little throws AllocationError.
  std::optional<std::size_t> workspace_bytes{};

  /// Whether each sum follows the order of A's row, which gives the same bits in every run and on
  /// every backend. On a CPU it always does. On a GPU that takes several times longer.
  bool reproducible = false;

  /// The product is op_a(A)·op_b(B). A transposed copy counts as working memory.
  /// @{
  Operation op_a = Operation::none;
  Operation op_b = Operation::none;
  /// @}
};
// NOLINTEND(readability-redundant-member-init)

}  // namespace Keyfold
