#pragma once

#include <Keyfold/backend/Compiler.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>
#include <Keyfold/sparse/pattern/Tile.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// B's rows as tiles, where its columns cluster: marking a row of C then takes a step for each
/// tile of B, not for each entry.
template <class Index, class Offset>
struct TiledRows {
  struct alignas(2 * sizeof(Offset)) List {
    Offset begin;
    std::uint32_t length : 31;
    std::uint32_t repeats : 1;  ///< whether the row has the same columns as the one before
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
    if (active) {
      const bool repeats = row > 0 && b.length(row - 1) == b.length(row) &&
                           equal(b.entries + begin - length, b.entries + begin, length);
      lists[row] = {next, static_cast<std::uint16_t>(count), repeats};
    }
    for_each_tile(b.entries + begin, length, [&](Tile<Index> tile) { tiles[next++] = tile; });
  }

  /// Whether entry i of the row of A from `begin` is in one supernode with the entry before it:
  /// they meet neighbouring rows of B that have the same columns.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool continues(const Pattern<Index, Offset>& a,
                                                           Offset begin, std::int64_t i) const {
    const Index* const row = a.entries + begin + i;
    return i > 0 && lists[*row].repeats != 0 && row[-1] + 1 == *row;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static bool equal(const Index* x, const Index* y, int length) {
    Index differences = 0;
    for (int first = 0; first < length && differences == 0; first += columns_in_flight) {
      KEYFOLD_UNROLL
      for (int i = 0; i < columns_in_flight; ++i) {
        const int at = Kokkos::min(first + i, length - 1);
        differences |= x[at] ^ y[at];
      }
    }
    return differences == 0;
  }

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
