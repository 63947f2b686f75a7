#pragma once

#include <Keyfold/backend/Compiler.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>
#include <Keyfold/sparse/pattern/Tile.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold::detail::team {

/// B's rows as tiles, where its columns cluster: marking a row of C then takes a step for each
/// tile of B, not for each entry.
template <class Index, class Offset>
struct TiledRows {
  struct alignas(2 * sizeof(Offset)) List {
    Offset begin;
    Offset length;
  };

  Tile<Index>* tiles = nullptr;  ///< null where B is not compressed
  List* lists = nullptr;

  /// The lanes of a group have neighbouring rows. Their tiles follow each other from where their
  /// entries start: writing parts of sectors would take several times longer.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void compress(const Pattern<Index, Offset>& b, bool active,
                                            Index row) const {
    const Offset begin = active ? b.begin(row) : 0;
    const int length = active ? static_cast<int>(b.length(row)) : 0;
    int count = 0;
    for_each_tile(b.entries + begin, length, [&](Tile<Index>) { ++count; });
    Offset next = Lanes::from(begin, 0) + Lanes::inclusive_sum(count) - count;
    if (active) lists[row] = {next, static_cast<Offset>(count)};
    for_each_tile(b.entries + begin, length, [&](Tile<Index> tile) { tiles[next++] = tile; });
  }

 private:
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_tile(const Index* entries, int length,
                                                        const Use& use) {
    Tile<Index> open{0, 0};
    for (int first = 0; first < length; first += columns_in_flight) {
      // Past the end, the last column comes again, which changes nothing.
      Index columns[columns_in_flight];
      KEYFOLD_UNROLL
      for (int i = 0; i < columns_in_flight; ++i) {
        columns[i] = entries[Kokkos::min(first + i, length - 1)];
      }
      KEYFOLD_UNROLL
      for (const Index column : columns) {
        const auto tile = Tile<Index>::of(column);
        const bool closes = open.mask != 0 && tile.first != open.first;
        if (closes) use(open);
        open = {tile.first, closes ? tile.mask : open.mask | tile.mask};
      }
    }
    if (open.mask != 0) use(open);
  }
};

}  // namespace Keyfold::detail::team
