#pragma once

#include <Keyfold/backend/Compiler.hpp>
#include <Keyfold/sparse/detail/Pattern.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Some columns of one tile.
template <class Index>
struct alignas(2 * sizeof(Index)) Tile {
  Index first;  ///< a multiple of tile_width
  std::uint32_t mask;

  KOKKOS_FORCEINLINE_FUNCTION static Tile of(Index column) {
    return {static_cast<Index>(column & ~Index{tile_width - 1}), 1U << (column & (tile_width - 1))};
  }
};

/// B's rows as tiles, where its columns cluster: marking a row of C then takes a step for each
/// tile of B, not for each entry. A row's tiles start where its entries do.
template <class Index, class Offset>
struct TiledRows {
  Tile<Index>* tiles = nullptr;  ///< null where B is not compressed
  Offset* ends = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION void compress(const Pattern<Index, Offset>& b, Index row) const {
    constexpr int ahead = 8;
    const Offset begin = b.begin(row);
    const auto length = static_cast<int>(b.length(row));
    Offset next = begin;
    Tile<Index> open{0, 0};
    for (int first = 0; first < length; first += ahead) {
      // Past the end, the last column comes again, which changes nothing.
      Index columns[ahead];
      KEYFOLD_UNROLL
      for (int i = 0; i < ahead; ++i) {
        columns[i] = b.entries[begin + Kokkos::min(first + i, length - 1)];
      }
      KEYFOLD_UNROLL
      for (const Index column : columns) {
        const auto tile = Tile<Index>::of(column);
        const bool closes = open.mask != 0 && tile.first != open.first;
        if (closes) {
          tiles[next++] = open;
        }
        open = {tile.first, closes ? tile.mask : open.mask | tile.mask};
      }
    }
    if (open.mask != 0) {
      tiles[next++] = open;
    }
    ends[row] = next;
  }
};

}  // namespace Keyfold::detail::team
