#pragma once

#include <Keyfold/spgemm/detail/team/BitmapColumns.hpp>
#include <Keyfold/spgemm/detail/team/DistinctColumns.hpp>
#include <Keyfold/spgemm/detail/team/HashedColumns.hpp>
#include <Keyfold/spgemm/detail/team/RowClasses.hpp>
#include <Keyfold/spgemm/detail/team/TiledRows.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// What B's pattern foretells of a row that is yet to be counted.
template <class Index>
class Forecast {
 public:
  template <class Offset>
  KOKKOS_FORCEINLINE_FUNCTION Forecast(const Pattern<Index, Offset>& b, const Findings& findings)
      : tiles_per_entry_(static_cast<float>(findings.tile_runs) / static_cast<float>(b.nnz)),
        long_rows_(findings.long_rows > 0) {}

  /// Whether to hash tiles rather than columns.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool clustered() const {
    return tiles_per_entry_ < 0.5F;
  }

  /// `tiled` if compressing B pays, or else nothing. One thread compresses each row.
  template <class Offset>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TiledRows<Index, Offset> usable(
      TiledRows<Index, Offset> tiled) const {
    tiled.tiles = clustered() && !long_rows_ ? tiled.tiles : nullptr;
    return tiled;
  }

  /// The steps of marking a row from tiles.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int tiles_in(int products) const {
    return static_cast<int>(static_cast<float>(products) * tiles_per_entry_) + 1;
  }

  /// Whether a hashmap in `bytes` is likely to stay under three fifths full.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool hashmap_fits(int products, int bytes) const {
    // Clustered entries come from meshes, where neighbouring rows share most of their tiles too.
    constexpr float overlap = 8;
    const float slot_bytes = clustered()
                                 ? HashedColumns<Index>::count_bytes * tiles_per_entry_ / overlap
                                 : DistinctColumns<Index>::count_bytes;
    return static_cast<float>(products) * slot_bytes <= 0.6F * static_cast<float>(bytes);
  }

  /// The smallest worker that is likely to count a row of about so many products.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RowClass worker_for(std::int64_t products,
                                                                Index columns,
                                                                const Limits& limits) const {
    using Bitmap = BitmapColumns<Index>;
    if (products <=
        (clustered() ? limits.narrow_count<Index>() : 2 * limits.narrow_count<Index>() / 3)) {
      return RowClass::narrow;
    }
    const bool bitmap_fits = Bitmap::words_in({0, columns}) <=
                             static_cast<Index>(limits.group_bytes() / Bitmap::count_bytes);
    if (products <= limits.group_products &&
        (bitmap_fits || hashmap_fits(static_cast<int>(products), limits.group_bytes()))) {
      return RowClass::group;
    }
    return Limits::team_class(products);
  }

 private:
  float tiles_per_entry_;
  bool long_rows_;
};

}  // namespace Keyfold::detail::team
