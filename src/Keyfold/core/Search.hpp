#pragma once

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

}  // namespace Keyfold::detail
