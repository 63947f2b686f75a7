#pragma once

#include <Keyfold/sparse/detail/Pattern.hpp>

#include <concepts>

// What the public functions ask of an engine:
//
//     template <class Semiring>
//     static Matrix multiply(exec, A, B, mask, SpgemmOptions, Workspace&);
//     static std::size_t count(exec, A, B, Workspace&);  // nnz(A·B)
//
//     class Plan {
//       Plan(exec, A, B, mask, SpgemmOptions);  // keeps no pointer into its inputs; waits for exec
//       row_map(); entries(); products(); bytes();
//       bool has_scratch();  // whether numeric writes memory of the plan's own
//       bool read_a_through(exec, origins);  // whether it now finds A's value i at origins[i]
//       template <class Semiring> void numeric(exec, a_values, b_values, c_values) const;
//     };
//
// Operands  are already transposed, and their shapes fit. Their contents have not been checked.
// The mask  is NoMask or a MaskPattern; code for masks is compiled only for the latter. C has the
//           entries of A·B that the mask admits. `products()` counts the others too.
// Memory    all but the result comes from a Workspace, whose `reserve` throws past its `limit()`.
//           An engine sizes what is optional to stay within that. A plan makes its own Workspace,
//           limited to `options.workspace_bytes`.
// Sums      with `options.reproducible`, start at the identity and take each `rounded_product` in
//           the order of A's row and then of B's. An engine may always do so.

namespace Keyfold::detail {

struct NoMask {};

/// The positions that C may have or, if `complemented`, may not. The pattern has been checked: it
/// has C's shape, and sorted rows with no repeated column.
template <class Index, class Offset>
struct MaskPattern {
  Pattern<Index, Offset> pattern;
  bool complemented = false;
};

template <class Mask>
inline constexpr bool is_mask = !std::same_as<Mask, NoMask>;

}  // namespace Keyfold::detail
