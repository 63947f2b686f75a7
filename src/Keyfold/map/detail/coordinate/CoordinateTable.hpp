#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/map/detail/Hashing.hpp>
#include <Keyfold/map/detail/Probing.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// A point is a functor from an axis to a coordinate.

namespace Keyfold::detail {

template <class Coordinate>
struct PointAt {
  const Coordinate* coordinates;

  KOKKOS_FORCEINLINE_FUNCTION Coordinate operator()(int axis) const { return coordinates[axis]; }
};

template <class Rows>
struct RowOf {
  const Rows& rows;
  std::int64_t row;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int axis) const { return rows(row, axis); }
};

/// Points stored densely, in the order in which they came, and a hash table of their numbers.
/// A cell holds 32 bits of a point's hash above its number. An empty table may have no cells.
template <class Coordinate>
struct CoordinateTable {
  using Cell = std::uint64_t;
  static constexpr Cell empty = ~Cell{0};

  Cell* cells = nullptr;
  Coordinate* points = nullptr;
  Homes homes;
  int dimension = 0;
  int size = 0;

  KOKKOS_FORCEINLINE_FUNCTION static Cell cell_for(std::uint64_t hashed, int number) {
    return (hashed >> 32 << 32) | static_cast<std::uint32_t>(number);
  }

  /// no_slot for an empty cell.
  KOKKOS_FORCEINLINE_FUNCTION static int number_in(Cell cell) { return static_cast<int>(cell); }

  KOKKOS_FORCEINLINE_FUNCTION static bool may_hold(Cell cell, std::uint64_t hashed) {
    return (cell ^ hashed) >> 32 == 0;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Coordinate* storage(int number) const {
    return points + (static_cast<std::size_t>(number) * dimension);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION PointAt<Coordinate> point(int number) const {
    return {storage(number)};
  }

  template <class Point>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t hash(const Point& of) const {
    std::uint64_t hashed = homes.seed;
    for (int axis = 0; axis < dimension; ++axis) {
      hashed = absorb(hashed, static_cast<std::make_unsigned_t<Coordinate>>(of(axis)));
    }
    return hashed;
  }

  template <class A, class B>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool same(const A& a, const B& b) const {
    bool equal = true;
    for (int axis = 0; axis < dimension; ++axis) equal &= a(axis) == b(axis);
    return equal;
  }

  /// The number of `sought`, or no_slot. Between inserts, half of the cells are empty.
  template <class Point>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int find(const Point& sought,
                                                     std::uint64_t hashed) const {
    if (cells == nullptr) return no_slot;
    for (int at = homes(hashed);; at = next_slot(at, homes.slots)) {
      const Cell cell = cells[at];
      if (cell == empty) return no_slot;
      if (may_hold(cell, hashed) && same(sought, point(number_in(cell)))) return number_in(cell);
    }
  }
};

/// The part that kernels for for_each_key share, when their items are the rows of a View.
template <class Coordinate, class Rows>
struct RowKernel {
  using Table = CoordinateTable<Coordinate>;

  Table table;
  Rows rows;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RowOf<Rows> row(std::int64_t i) const {
    return {rows, i};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t hash(std::int64_t i) const {
    return table.hash(row(i));
  }

  [[nodiscard]] const void* address(std::uint64_t hashed) const {
    return table.cells + table.homes(hashed);
  }

  /// The point in the first cell, if it may be the one sought. During an insert it may be a row.
  [[nodiscard]] const void* next_address(std::uint64_t hashed) const {
    if (table.cells == nullptr) return nullptr;
    const auto cell = relaxed_load(table.cells + table.homes(hashed));
    // Otherwise number 0, with no branch to mispredict.
    const int number = Kokkos::max(Table::number_in(cell), 0) * Table::may_hold(cell, hashed);
    return number < table.size ? table.storage(number) : &rows(number - table.size, 0);
  }
};

}  // namespace Keyfold::detail
