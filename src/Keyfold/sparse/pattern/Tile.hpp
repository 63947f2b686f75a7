#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail {

/// A tile is this many neighbouring columns: one word of a bitmap.
inline constexpr int tile_width = 32;

/// Some columns of one tile.
template <class Index>
struct alignas(2 * sizeof(Index)) Tile {
  Index first;  ///< the tile's first column
  std::uint32_t mask;

  KOKKOS_FORCEINLINE_FUNCTION static Tile of(Index column) {
    return {static_cast<Index>(column & ~Index{tile_width - 1}), 1U << (column & (tile_width - 1))};
  }
};

}  // namespace Keyfold::detail
