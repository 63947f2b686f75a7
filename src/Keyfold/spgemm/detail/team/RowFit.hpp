#pragma once

#include <Keyfold/spgemm/detail/team/BitmapColumns.hpp>
#include <Keyfold/spgemm/detail/team/HashedColumns.hpp>
#include <Keyfold/spgemm/detail/team/HashedSums.hpp>
#include <Keyfold/spgemm/detail/team/RowClasses.hpp>
#include <Keyfold/spgemm/detail/team/SortedProducts.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// How a counted row is best filled.
template <class Index, class Value>
struct RowFit {
  using Bitmap = BitmapColumns<Index>;
  using Hashed = HashedColumns<Index>;

  RowShape<Index> shape;
  int nnz;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RowClass smallest_class(const Limits& limits) const {
    const Method narrow = method(limits.narrow_bytes(), true);
    const int keys = narrow == Method::sort ? shape.products : nnz;
    if (shape.products <= narrow_products && keys <= narrow_keys && narrow != Method::none) {
      return narrow == Method::sort ? RowClass::narrow_sort : RowClass::narrow;
    }
    if (shape.products <= limits.group_products && method(limits.group_bytes()) != Method::none) {
      return RowClass::group;
    }
    return team_method(limits.team_bytes) != Method::none ? Limits::team_class(shape.products)
                                                          : RowClass::wide;
  }

  enum class Method : std::uint8_t { none, sort, sums, hashmap, bitmap };

  /// The cheapest method that keeps the sums in `bytes` too. A narrow group has two.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Method method(int bytes, bool narrow = false) const {
    Method best = Method::none;
    int least = 1 << 30;
    const auto consider = [&](Method method, bool fits, int cost) {
      best = fits && cost < least ? method : best;
      least = fits && cost < least ? cost : least;
    };
    const bool bitmap_fits = !narrow && words() <= static_cast<Index>(window(bytes - sums_bytes()));
    consider(Method::bitmap, bitmap_fits,
             (bitmap_cost * shape.products) + (bitmap_fits ? static_cast<int>(words()) : 0));
    // Clustered columns probe faster as tiles.
    const bool scattered = narrow || 3 * shape.tiles > nnz;
    consider(Method::sums, scattered && 2 * HashedSums<Index, Value>::slots(nnz, bytes) > 3 * nnz,
             (sums_cost * shape.products) + (sums_entry_cost * nnz));
    consider(Method::hashmap, !narrow && hashmap_fits(bytes, sums_bytes()),
             (hashmap_cost * shape.products) + (tile_cost * shape.tiles));
    consider(Method::sort, SortedProducts<Index, Value>::fits(shape, bytes),
             sort_cost * shape.products);
    return best;
  }

  /// A team may also keep its sums in global memory, and its bitmap in windows.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Method team_method(int bytes) const {
    if (const Method staged = method(bytes); staged != Method::none) {
      return staged;
    }
    const int most = window(bytes);
    if (words() > static_cast<Index>(most) && hashmap_fits(bytes, 0)) {
      return Method::hashmap;
    }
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
    return Kokkos::min(room, (roomy_slots * shape.tiles) + 1);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int sums_bytes() const {
    return nnz * int{sizeof(Value)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slots_beside(int bytes, int taken) const {
    return (bytes - Hashed::fixed_bytes - Kokkos::max(shape.tiles * Hashed::sort_bytes, taken)) /
           Hashed::place_bytes;
  }

  /// Probing slows sharply in a table that is more than two thirds full.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool hashmap_fits(int bytes, int taken) const {
    return 2 * slots_beside(bytes, taken) > 3 * shape.tiles;
  }
};

}  // namespace Keyfold::detail::team
