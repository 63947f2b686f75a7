#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/Compiler.hpp>
#include <Keyfold/backend/gpu/Lanes.hpp>
#include <Keyfold/backend/gpu/Memory.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Sums a row's terms in order, like for_each_step_in_order, where they come in supernodes: runs of
/// neighbouring rows of B with the same columns, as the unknowns of one node have. A step takes up
/// to `supernode_rows` of those rows, and finds, reads and writes each sum once for all of them.
///
/// The row has the segments `segment_at(i)`, for i below `length`, and `continues(i)` says whether
/// one is in the same supernode as the one before. A term is added to `*sum_of(load(entry of B,
/// ordinal))`, where `ordinal` counts the terms of each supernode's first segment alone.
template <class Arithmetic, class SegmentAt, class Continues, class Load, class SumOf>
KOKKOS_FORCEINLINE_FUNCTION void sum_supernodes(const Arithmetic& values, int length,
                                                const SegmentAt& segment_at,
                                                const Continues& continues, const Load& load,
                                                const SumOf& sum_of) {
  using All = Lanes<group_width>;
  using Value = typename Arithmetic::value_type;
  constexpr int batch = group_width / supernode_rows * supernode_rows;
  int next_ordinal = 0;

  KEYFOLD_DO_NOT_UNROLL
  for (int first = 0; first < length; first += batch) {
    const int turns = Kokkos::min(length - first, int{batch});
    const bool has_segment = All::rank() < turns;
    decltype(segment_at(0)) mine;
    if (has_segment) mine = segment_at(first + All::rank());
    const std::uint32_t continuing = All::ballot(has_segment && continues(first + All::rank()));

    KEYFOLD_DO_NOT_UNROLL
    for (int turn = 0, rows = 0; turn < turns; turn += rows) {
      rows = Kokkos::min(1 + lowest_bit(~(continuing >> (turn + 1))), int{supernode_rows});
      const auto start = All::from(mine.start, turn);
      const int columns = All::from(static_cast<int>(mine.length), turn);
      next_ordinal += (continuing >> turn & 1U) != 0 ? 0 : columns;
      Value a[supernode_rows];
      KEYFOLD_UNROLL
      for (int i = 0; i < supernode_rows; ++i) a[i] = All::from(mine.factor, turn + i);

      KEYFOLD_DO_NOT_UNROLL
      for (int j = All::rank(); j < columns; j += group_width) {
        const auto key = load(start + j, next_ordinal - columns + j);
        // Past the last row, the first is loaded again, since a predicate would delay the load.
        Value b[supernode_rows];
        KEYFOLD_UNROLL
        for (int i = 0; i < supernode_rows; ++i)
          b[i] = values.b[start + j + (i < rows ? i * columns : 0)];
        keep_here(b);
        Value* const place = sum_of(key);
        Value sum = *place;
        KEYFOLD_UNROLL
        for (int i = 0; i < supernode_rows; ++i) {
          if (i == 0 || i < rows) sum = Arithmetic::add(sum, Arithmetic::rounded(a[i], b[i]));
        }
        *place = sum;
      }
      All::barrier();
    }
  }
}

}  // namespace Keyfold::detail::team
