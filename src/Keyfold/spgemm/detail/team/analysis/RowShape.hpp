#pragma once

#include <Keyfold/spgemm/detail/engine/Operands.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// The columns of a row of C lie between `first` and `last`.
template <class Index>
struct Span {
  Index first;
  Index last;
};

/// What decides how a row of C is formed.
template <class Index>
struct alignas(16) RowShape {
  Span<Index> span;
  int terms;
  int tiles;  ///< known once the row is counted
};

/// Bounds on a row of C, from some of the entries of A's row.
template <class Index>
struct RowBounds {
  Span<Index> span;
  std::int64_t terms = 0;
  std::int64_t longest_row = 0;  ///< of B

  /// Takes every `stride`th entry from `first` on. With `tight`, which needs B sorted, the span
  /// is that of the rows of B; without, it is all columns.
  template <class Offset, class Count>
  KOKKOS_FORCEINLINE_FUNCTION static RowBounds of(const Operands<Index, Offset>& operands,
                                                  Offset begin, Count length, Count first,
                                                  Count stride, bool tight) {
    const Index top = operands.b.columns - 1;
    RowBounds bounds;
    bounds.span.first = tight ? top : 0;
    bounds.span.last = tight ? 0 : top;
    for (Count i = first; i < length; i += stride) {
      const Index row = operands.a.entries[begin + i];
      const Offset start = operands.b.begin(row);
      const Offset stop = operands.b.end(row);
      bounds.terms += stop - start;
      bounds.longest_row = Kokkos::max<std::int64_t>(bounds.longest_row, stop - start);
      if (tight && start < stop) {
        bounds.span.first = Kokkos::min(bounds.span.first, operands.b.entries[start]);
        bounds.span.last = Kokkos::max(bounds.span.last, operands.b.entries[stop - 1]);
      }
    }
    return bounds;
  }
};

}  // namespace Keyfold::detail::team
