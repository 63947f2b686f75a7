#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/map/detail/coordinate/CoordinateTable.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace Keyfold {

/// A CoordinateMap as kernels read it. It is trivially copyable, and serves until its owner is
/// next changed or destroyed.
template <std::signed_integral Coordinate>
class CoordinateMapRef {
 public:
  /// Refers to no map: assign the result of CoordinateMap::ref before use.
  CoordinateMapRef() = default;

  /// @cond
  explicit CoordinateMapRef(const detail::CoordinateTable<Coordinate>& table) : table_(table) {}
  /// @endcond

  /// The slot of the dimension() coordinates at `point`, or no_slot.
  [[nodiscard]] KOKKOS_FUNCTION int find(const Coordinate* point) const {
    const detail::PointAt<Coordinate> sought{point};
    return table_.find(sought, table_.hash(sought));
  }

  /// The coordinates in a slot below size().
  [[nodiscard]] KOKKOS_FUNCTION const Coordinate* coordinates(int slot) const {
    return table_.point(slot).coordinates;
  }

  /// The number of points that the map held when this handle was taken.
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return table_.size; }

  /// The number of coordinates in each point.
  [[nodiscard]] KOKKOS_FUNCTION int dimension() const { return table_.dimension; }

 private:
  detail::CoordinateTable<Coordinate> table_;
};

}  // namespace Keyfold
