#pragma once

#include <Keyfold/sparse/pattern/Inspect.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/ColumnBitmap.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/ColumnHashset.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/TileHashmap.hpp>
#include <Keyfold/spgemm/detail/team/analysis/TiledRows.hpp>
#include <Keyfold/spgemm/detail/team/schedule/ClassThresholds.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// What B's pattern foretells of a row that is yet to be counted.
template <class Index>
class CountHeuristic {
 public:
  template <class Offset>
  KOKKOS_FORCEINLINE_FUNCTION CountHeuristic(const Pattern<Index, Offset>& b,
                                             const PatternStats& stats)
      : tiles_per_entry_(static_cast<float>(stats.tile_runs) / static_cast<float>(b.nnz)),
        long_rows_(stats.long_rows > 0) {}

  /// Whether to hash tiles rather than columns.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool clustered() const {
    return tiles_per_entry_ < clustered_tiles_per_entry;
  }

  /// `tiled` if compressing B pays, or else nothing. One thread compresses each row.
  template <class Offset>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TiledRows<Index, Offset> usable(
      TiledRows<Index, Offset> tiled) const {
    tiled.tiles = clustered() && !long_rows_ ? tiled.tiles : nullptr;
    return tiled;
  }

  /// The steps of marking a row from tiles.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int tiles_in(int terms) const {
    return static_cast<int>(static_cast<float>(terms) * tiles_per_entry_) + 1;
  }

  /// Whether a hashmap in `bytes` is likely to stay within its guessed_load.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool hashmap_fits(int terms, int bytes) const {
    const float slot_bytes = clustered()
                                 ? TileHashmap<Index>::count_bytes * tiles_per_entry_ / mesh_overlap
                                 : ColumnHashset<Index>::count_bytes;
    return static_cast<float>(terms) * slot_bytes <= guessed_load * static_cast<float>(bytes);
  }

  /// The smallest worker that is likely to count a row of about so many terms.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION WorkerClass
  worker_for(std::int64_t terms, Index columns, const ClassThresholds& thresholds) const {
    using Bitmap = ColumnBitmap<Index>;
    if (terms <= (clustered() ? thresholds.narrow_count<Index>()
                              : 2 * thresholds.narrow_count<Index>() / 3)) {
      return WorkerClass::narrow;
    }
    const bool bitmap_fits = Bitmap::words_in({0, columns}) <=
                             static_cast<Index>(thresholds.group_bytes() / Bitmap::count_bytes);
    if (terms <= thresholds.group_terms &&
        (bitmap_fits || hashmap_fits(static_cast<int>(terms), thresholds.group_bytes()))) {
      return WorkerClass::group;
    }
    return ClassThresholds::team_class(terms);
  }

 private:
  float tiles_per_entry_;
  bool long_rows_;
};

}  // namespace Keyfold::detail::team
