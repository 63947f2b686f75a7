#pragma once

#include <Keyfold/backend/cpu/SumVector.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>
#include <Keyfold/sparse/pattern/Tile.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

namespace Keyfold::detail::host {

/// Whether the terms of `Math` can be added a tile at a time.
template <class Math, class Value = typename Math::value_type>
inline constexpr bool sums_tiles = cpu::has_tile_vectors && cpu::TileItem<Value> &&
                                   std::same_as<Math, Arithmetic<Value, PlusTimes>>;

/// B has tiles only if its columns fit 32 bits.
using NarrowTile = Tile<std::uint32_t>;

/// The sorted rows of B as lists of tiles, which are short where columns come in clusters.
template <class Index, class Offset, std::uint32_t Width>
struct TiledRows {
  struct List {
    Offset begin;
    Offset end;
  };

  /// One for each row of B, or null if there are no such tiles.
  List* lists = nullptr;
  NarrowTile* items = nullptr;

  /// No fewer than the tiles of B's rows from `first` up to `last`.
  static std::size_t room_for(const Pattern<Index, Offset> b, Index first, Index last) {
    if (first == last) return 0;
    const std::size_t end = b.begin(last);
    Offset changes = 0;
    for (std::size_t at = b.begin(first) + std::size_t{1}; at < end; ++at) {
      changes += static_cast<std::uint32_t>(b.entries[at] ^ b.entries[at - 1]) >= Width ? 1 : 0;
    }
    return std::min<std::size_t>(static_cast<std::size_t>(changes) + (last - first),
                                 end - b.begin(first));
  }

  static std::size_t bytes(std::size_t rows, std::size_t room) {
    return (rows * sizeof(List)) + (room * sizeof(NarrowTile));
  }

  void lay_out(HostArena& arena, std::size_t rows, std::size_t room) {
    if (room > 0) *this = {arena.take<List>(rows), arena.take<NarrowTile>(room)};
  }

  /// Lists those rows, from item `end` on.
  void describe(const Pattern<Index, Offset> b, Index first, Index last, std::size_t end) const {
    if (lists == nullptr) return;
    NarrowTile* const tiles = items;
    for (Index k = first; k < last; ++k) {
      lists[k].begin = static_cast<Offset>(end);
      NarrowTile tile{1, 0};  // no tile starts there
      for (const Index column : std::span(b.entries + b.begin(k), b.entries + b.end(k))) {
        const std::uint32_t bit = static_cast<std::uint32_t>(column) % Width;
        const std::uint32_t start = static_cast<std::uint32_t>(column) - bit;
        const std::uint32_t is_new = start != tile.first;
        tile = {start, (tile.mask & (is_new - 1)) | (1U << bit)};
        end += is_new;
        tiles[end - 1] = tile;
      }
      lists[k].end = static_cast<Offset>(end);
    }
  }

  [[nodiscard]] std::span<const NarrowTile> of_row(Index k) const {
    return {items + lists[k].begin, items + lists[k].end};
  }
};

/// The tiles by which a row's columns are found: a word of a bitmap each.
template <class Index, class Offset>
using PatternTiles = TiledRows<Index, Offset, tile_width>;

/// The tiles by which a row's terms are added: a vector each.
template <class Index, class Offset>
using ValueTiles = TiledRows<Index, Offset, cpu::tile_items>;

}  // namespace Keyfold::detail::host
