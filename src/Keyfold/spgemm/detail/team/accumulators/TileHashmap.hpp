#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/core/Workers.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/ColumnHashset.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace Keyfold::detail::team {

/// The columns of one row of C as a hashmap from tiles to masks. Only the tiles are sorted; a
/// column's place is its tile's base plus a popcount. It is a ColumnSet. With `Guessed`, its size
/// may prove too small, and it can only count.
template <class Index, bool Guessed = false>
class TileHashmap {
  using Key = std::make_unsigned_t<Index>;
  using Table = HashmapAccumulator<Key, std::uint32_t, Modulo, Or>;

 public:
  /// The memory for one slot, when counting and when placing too.
  static constexpr int count_bytes = sizeof(Key) + sizeof(std::uint32_t);
  static constexpr int place_bytes = count_bytes + sizeof(int);
  static constexpr int slots_per_key = 2;
  static constexpr bool is_bitmap = false;
  static constexpr int fixed_bytes = 5 * Arena<>::alignment;

  /// What `order` needs for each tile, beyond the table. It is free again afterwards.
  static constexpr int sort_bytes = sizeof(Key);

  template <class Size>
  KOKKOS_FORCEINLINE_FUNCTION TileHashmap(Arena<Size>& memory, int slots) {
    auto* used = memory.template take<int>(1);
    auto* tiles = memory.template take<Key>(slots);
    table_ = Table(tiles, memory.template take<std::uint32_t>(slots), used, slots);
    bases_ = memory.template take<int>(Guessed ? 0 : slots);
    sorted_ = memory.template take<Key>(0);
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void clear(const Worker& worker) const {
    table_.clear(worker);
  }

  KOKKOS_FORCEINLINE_FUNCTION static constexpr bool covers(Index /*column*/) { return true; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool failed() const { return inserts_.failed(); }

  KOKKOS_FORCEINLINE_FUNCTION void mark(const Tile<Index>& tile) const
    requires(!Guessed)
  {
    static_cast<void>(table_.insert(tile_of(tile.first), tile.mask));
  }

  KOKKOS_FORCEINLINE_FUNCTION void mark(const Tile<Index>& tile)
    requires Guessed
  {
    if (const int slot = inserts_.insert(table_, tile_of(tile.first)); slot != no_slot) {
      table_.merge(slot, tile.mask);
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
          const int slot = table_.find(sorted_[i]);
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
    const int slot = table_.find(tile_of(column));
    return bases_[slot] + popcount_below(table_.value(slot), bit_of(column));
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Key tile_of(Index column) {
    return static_cast<Key>(column) / tile_width;
  }

  KOKKOS_FORCEINLINE_FUNCTION static int bit_of(Index column) {
    return static_cast<int>(static_cast<Key>(column) % tile_width);
  }

  Table table_;
  GuessedInserts inserts_;
  int* bases_ = nullptr;
  Key* sorted_ = nullptr;
};

}  // namespace Keyfold::detail::team
