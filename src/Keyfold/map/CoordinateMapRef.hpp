#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/map/detail/CoordinateTable.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace Keyfold {

/// A CoordinateMap as kernels read it. It is trivially copyable, and serves until its owner is
/// next changed or destroyed.
template <std::signed_integral Coordinate>
class CoordinateMapRef {
 public:
  CoordinateMapRef() = default;
  explicit CoordinateMapRef(const detail::CoordinateTable<Coordinate>& table) : table_(table) {}

  /// The slot of the dimension() coordinates at `point`, or no_slot.
  [[nodiscard]] KOKKOS_FUNCTION int find(const Coordinate* point) const {
    const detail::PointAt<Coordinate> sought{point};
    return table_.find(sought, table_.hash(sought));
  }

  /// The coordinates in a slot below size().
  [[nodiscard]] KOKKOS_FUNCTION const Coordinate* coordinates(int slot) const {
    return table_.point(slot).coordinates;
  }

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return table_.size; }
  [[nodiscard]] KOKKOS_FUNCTION int dimension() const { return table_.dimension; }

 private:
  detail::CoordinateTable<Coordinate> table_;
};

}  // namespace Keyfold
