#pragma once

#include <Keyfold/sparse/detail/Pattern.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold::detail {

/// The first position in [first, end) from which on `holds`, or `end`.
template <class Position, class Predicate>
KOKKOS_FORCEINLINE_FUNCTION Position first_where(Position first, Position end,
                                                 const Predicate& holds) {
  for (Position size = end - first; size > 0;) {
    const Position half = size / 2;
    const bool before = !holds(first + half);
    first += before ? half + 1 : 0;
    size = before ? size - half - 1 : half;
  }
  return first;
}

template <class Position, class Item>
KOKKOS_FORCEINLINE_FUNCTION Position first_at_least(const Item* items, Position first, Position end,
                                                    Item value) {
  return first_where(first, end, [&](Position i) { return items[i] >= value; });
}

template <class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION Index row_of(const Pattern<Index, Offset>& pattern, Offset entry) {
  return first_at_least<Index, Offset>(pattern.row_map + 1, 0, pattern.rows, entry + 1);
}

/// Likewise, for an entry that is not before `row`. It is quick if the entry is in it or the next.
template <class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION Index row_of(const Pattern<Index, Offset>& pattern, Offset entry,
                                         Index row) {
  if (entry < pattern.end(row)) {
    return row;
  }
  return entry < pattern.end(row + 1) ? row + 1 : row_of(pattern, entry);
}

}  // namespace Keyfold::detail
