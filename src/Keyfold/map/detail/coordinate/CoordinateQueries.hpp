#pragma once

#include <Keyfold/map/detail/Selection.hpp>
#include <Keyfold/map/detail/coordinate/CoordinateTable.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace Keyfold::detail {

template <class Coordinate, class Rows, class Slots>
struct FindRows : RowKernel<Coordinate, Rows> {
  Slots slots;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i, std::uint64_t hashed) const {
    slots(i) = this->table.find(this->row(i), hashed);
  }
};

/// The sum of two points, wrapped to the range of a Coordinate.
template <class Coordinate, class A, class B>
struct Shifted {
  A point;
  B offset;

  KOKKOS_FORCEINLINE_FUNCTION Coordinate operator()(int axis) const {
    using Bits = std::make_unsigned_t<Coordinate>;
    return static_cast<Coordinate>(static_cast<Bits>(point(axis)) +
                                   static_cast<Bits>(offset(axis)));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool wrapped(int dimension) const {
    bool any = false;
    for (int axis = 0; axis < dimension; ++axis) {
      any |= ((*this)(axis) < point(axis)) != (offset(axis) < 0);
    }
    return any;
  }
};

/// An item is a row and an offset. The offsets run fastest, since nearby rows share neighbours.
template <class Coordinate, class Rows, class Offsets, class Slots>
struct FindNeighbours : RowKernel<Coordinate, Rows> {
  Offsets offsets;
  Slots slots;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t hash(std::int64_t item) const {
    return this->table.hash(neighbour(item));
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item, std::uint64_t hashed) const {
    const auto sought = neighbour(item);
    const int slot = this->table.find(sought, hashed);
    slots(sought.point.row, sought.offset.row) =
        slot != no_slot && sought.wrapped(this->table.dimension) ? no_slot : slot;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto neighbour(std::uint64_t item) const {
    const std::uint64_t count = offsets.extent(0);
    const std::uint64_t i = item / count;
    return Shifted<Coordinate, RowOf<Rows>, RowOf<Offsets>>{
        this->row(static_cast<std::int64_t>(i)),
        {offsets, static_cast<std::int64_t>(item - (i * count))}};
  }
};

// These turn a table of neighbours, stored offset by offset, into lists of pairs.

struct IsSlot {
  const int* table;

  KOKKOS_FUNCTION bool operator()(int i) const { return table[i] != no_slot; }
};

struct ListPair {
  const int* table;
  int row_count;
  int* rows;
  int* slots;

  KOKKOS_FUNCTION void operator()(int i, int rank) const {
    rows[rank] = i % row_count;
    slots[rank] = table[i];
  }
};

struct ListStarts {
  Selection found;
  int row_count;
  int* starts;

  KOKKOS_FUNCTION void operator()(std::int64_t offset) const {
    starts[offset] = found.rank(offset * row_count);
  }
};

}  // namespace Keyfold::detail
