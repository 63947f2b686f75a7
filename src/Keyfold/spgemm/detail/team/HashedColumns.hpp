#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/spgemm/detail/Arena.hpp>
#include <Keyfold/spgemm/detail/team/RowShape.hpp>
#include <Keyfold/spgemm/detail/team/Workers.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace Keyfold::detail::team {

/// The columns of one row of C as a hashmap from tiles to masks. Only the tiles are sorted; a
/// column's place is its tile's base plus a popcount. It has the interface that RowSteps.hpp
/// describes.
template <class Index>
class HashedColumns {
  using Tile = std::make_unsigned_t<Index>;
  using Table = HashmapAccumulator<Tile, std::uint32_t, Modulo, Or>;

 public:
  /// The memory for one slot, when counting and when placing too.
  static constexpr int count_bytes = sizeof(Tile) + sizeof(std::uint32_t);
  static constexpr int place_bytes = count_bytes + sizeof(int);
  static constexpr int fixed_bytes = 5 * Arena<>::alignment;

  /// What `order` needs for each tile, beyond the table. It is free again afterwards.
  static constexpr int sort_bytes = sizeof(Tile);

  /// Probing slows sharply in a table that is more than three quarters full.
  template <class Size>
  KOKKOS_FORCEINLINE_FUNCTION static constexpr Size most_tiles(Size slots) {
    return slots - (slots / 4);
  }

  template <class Size>
  KOKKOS_FORCEINLINE_FUNCTION static constexpr Size least_slots(Size tiles) {
    return tiles + (tiles / 3) + 1;
  }

  template <class Size>
  KOKKOS_FORCEINLINE_FUNCTION HashedColumns(Arena<Size>& memory, int slots) {
    auto* used = memory.template take<int>(1);
    auto* tiles = memory.template take<Tile>(slots);
    table_ = Table(tiles, memory.template take<std::uint32_t>(slots), used, slots);
    bases_ = memory.template take<int>(slots);
    sorted_ = memory.template take<Tile>(0);
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void clear(const Worker& worker) const {
    table_.clear(worker);
  }

  KOKKOS_FORCEINLINE_FUNCTION static constexpr bool covers(Index /*column*/) { return true; }

  /// Whether more tiles came than the table was meant for. If so, some may have been dropped.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool overflowed() const {
    return table_.size() > most_tiles(table_.capacity());
  }

  KOKKOS_FORCEINLINE_FUNCTION void mark(Index column) const {
    const int slot = table_.slots()
                         .claim(tile_of(column), table_.capacity(), [&] { return !overflowed(); })
                         .slot;
    if (slot != no_slot) {
      table_.merge(slot, 1U << bit_of(column));
    }
  }

  /// Adds the calling lane's part of the count.
  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void count(const Worker& worker, RowCount& sum) const {
    worker.for_each(table_.capacity(), [&](int slot) { sum.add(table_.value(slot)); });
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION int order(const Worker& worker, Index* columns) const {
    struct Found {
      int slot;
      std::uint32_t mask;
    };
    return scan(
        worker, table_.extract_sorted(worker, sorted_),
        [&](int i) {
          const int slot = table_.slots().slot_of(sorted_[i]);
          return Found{slot, table_.value(slot)};
        },
        [](Found found) { return popcount(found.mask); },
        [&](int i, Found found, int before) {
          bases_[found.slot] = before;
          if (columns != nullptr) {
            write_tile(columns + before, static_cast<Index>(sorted_[i] * tile_width), found.mask);
          }
        });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int place(Index column) const {
    const int slot = table_.slots().slot_of(tile_of(column));
    return bases_[slot] + popcount_below(table_.value(slot), bit_of(column));
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Tile tile_of(Index column) {
    return static_cast<Tile>(column) / tile_width;
  }

  KOKKOS_FORCEINLINE_FUNCTION static int bit_of(Index column) {
    return static_cast<int>(static_cast<Tile>(column) % tile_width);
  }

  Table table_;
  int* bases_ = nullptr;
  Tile* sorted_ = nullptr;
};

}  // namespace Keyfold::detail::team
