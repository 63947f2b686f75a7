#pragma once

#include <Keyfold/spgemm/detail/team/accumulators/ColumnBitmap.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/SortedTerms.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/SumHashmap.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/TileHashmap.hpp>
#include <Keyfold/spgemm/detail/team/schedule/ClassThresholds.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// The accumulator that fills a row: SortedTerms, SumHashmap, TileHashmap or ColumnBitmap.
enum class Method : std::uint8_t { none, sort, sums, hashmap, bitmap };

/// How a counted row is best filled.
template <class Index, class Value>
struct FillHeuristic {
  using Bitmap = ColumnBitmap<Index>;
  using Hashed = TileHashmap<Index>;

  RowShape<Index> shape;
  int nnz;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION WorkerClass
  smallest_class(const ClassThresholds& thresholds) const {
    if (SortedTerms<Index, Value>::fits(shape, thresholds.narrow_bytes()))
      return WorkerClass::narrow;
    if (shape.terms <= thresholds.group_terms && method(thresholds.group_bytes()) != Method::none) {
      return WorkerClass::group;
    }
    return team_method(thresholds.team_bytes) != Method::none
               ? ClassThresholds::team_class(shape.terms)
               : WorkerClass::wide;
  }

  /// The method of a worker of that class.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Method
  method_of(WorkerClass kind, const ClassThresholds& thresholds) const {
    if (kind < WorkerClass::group) return Method::sort;
    return kind == WorkerClass::group ? method(thresholds.group_bytes())
                                      : team_method(thresholds.team_bytes);
  }

  /// The cheapest method that keeps the sums in `bytes` too.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Method method(int bytes) const {
    Method best = Method::none;
    int least = 1 << 30;
    const auto consider = [&](Method method, bool fits, int cost) {
      best = fits && cost < least ? method : best;
      least = fits && cost < least ? cost : least;
    };
    const bool bitmap_fits = words() <= static_cast<Index>(window(bytes - sums_bytes()));
    consider(Method::bitmap, bitmap_fits,
             (bitmap_cost * shape.terms) + (bitmap_fits ? static_cast<int>(words()) : 0));
    // Clustered columns probe faster as tiles.
    const bool scattered = scattered_tile_fill * shape.tiles > nnz;
    consider(
        Method::sums,
        scattered && 2 * SumHashmap<Index, Value>::slots(nnz, bytes) > slots_per_two_keys * nnz,
        (sums_cost * shape.terms) + (sums_entry_cost * nnz));
    consider(Method::hashmap, hashmap_fits(bytes, sums_bytes()),
             (hashmap_cost * shape.terms) + (tile_cost * shape.tiles));
    consider(Method::sort, SortedTerms<Index, Value>::fits(shape, bytes), sort_cost * shape.terms);
    return best;
  }

  /// A team may also keep its sums in global memory, and its bitmap in windows.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Method team_method(int bytes) const {
    if (const Method staged = method(bytes); staged != Method::none) return staged;
    const int most = window(bytes);
    if (words() > static_cast<Index>(most) && hashmap_fits(bytes, 0)) return Method::hashmap;
    return words() <= static_cast<Index>(most) * most_windows ? Method::bitmap : Method::none;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index words() const {
    return Bitmap::words_in(shape.span);
  }

  /// The words of a bitmap that fit in `bytes`.
  KOKKOS_FORCEINLINE_FUNCTION static int window(int bytes) {
    return Kokkos::max(bytes - Bitmap::fixed_bytes, 0) / Bitmap::place_bytes;
  }

  /// The slots of a hashmap in `bytes`, which leave room for the sums if they can.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slots(int bytes) const {
    const int room = slots_beside(bytes, hashmap_fits(bytes, sums_bytes()) ? sums_bytes() : 0);
    return Kokkos::min(room, roomy_slots * (shape.tiles + 1));
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int sums_bytes() const {
    return nnz * int{sizeof(Value)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slots_beside(int bytes, int taken) const {
    const int room =
        bytes - Hashed::fixed_bytes - Kokkos::max(shape.tiles * Hashed::sort_bytes, taken);
    return whole_blocks(room / Hashed::place_bytes);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool hashmap_fits(int bytes, int taken) const {
    return 2 * slots_beside(bytes, taken) > slots_per_two_keys * shape.tiles;
  }
};

}  // namespace Keyfold::detail::team
