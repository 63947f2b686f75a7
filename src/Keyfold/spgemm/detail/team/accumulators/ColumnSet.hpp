#pragma once

#include <Keyfold/sparse/pattern/Tile.hpp>
#include <Keyfold/spgemm/detail/team/schedule/WorkerClass.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

namespace Keyfold::detail::team {

/// A table is cleared fastest if its slots fill whole blocks of 16 bytes.
KOKKOS_FORCEINLINE_FUNCTION int whole_blocks(int slots) {
  return slots & ~3;
}

/// How many entries a row of C has, and in how many tiles.
struct RowCount {
  int nnz = 0;
  int tiles = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(std::uint32_t mask) {
    nnz += popcount(mask);
    tiles += mask != 0 ? 1 : 0;
  }
};

/// Writes the columns of a tile, in order.
template <class Index>
KOKKOS_FORCEINLINE_FUNCTION void write_tile(Index* columns, Index first, std::uint32_t mask) {
  KEYFOLD_DO_NOT_UNROLL
  for (; mask != 0; mask &= mask - 1) *columns++ = first + lowest_bit(mask);
}

/// The columns of one row of C, or of the part of it that the set `covers`. A worker clears it, and
/// its lanes mark each tile. Then either `count` adds up the calling lane's part of the row, or
/// `order` writes the sorted columns and returns their number, after which `place` is the position
/// of a column among them.
template <class T, class Index>
concept ColumnSet =
    requires(T set, GroupWorker worker, Tile<Index> tile, RowCount sum, Index* columns) {
      set.clear(worker);
      { set.covers(tile.first) } -> std::same_as<bool>;
      set.mark(tile);
      set.count(worker, sum);
      { set.order(worker, columns) } -> std::same_as<int>;
      { set.place(tile.first) } -> std::same_as<int>;
    };

}  // namespace Keyfold::detail::team
