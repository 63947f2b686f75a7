#pragma once

#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/Publish.hpp>
#include <Keyfold/map/detail/Selection.hpp>
#include <Keyfold/map/detail/Tuning.hpp>
#include <Keyfold/map/detail/coordinate/CoordinateTable.hpp>
#include <Keyfold/map/detail/table/KeyKernels.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

// The steps that insert a batch of rows. Row i first goes by the number size + i, which points
// into the input: that never changes, so nothing needs publishing and no thread waits. The lowest
// number wins each cell, whatever the order of the threads, and every other row is marked as a
// repeat. A count of those marks then closes the gaps in the numbers.

namespace Keyfold::detail {

/// Writes to `places` the cell of each row. A path that outgrows `longest` sets `*overflow`.
template <class Coordinate, class Rows, class Places>
struct ClaimCells : RowKernel<Coordinate, Rows> {
  using Table = CoordinateTable<Coordinate>;
  using Cell = typename Table::Cell;

  Places places;
  Selection repeats;
  std::uint32_t* overflow;
  int longest;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i, std::uint64_t hashed) const {
    const Table& t = this->table;
    const Cell own = Table::cell_for(hashed, t.size + static_cast<int>(i));
    int at = t.homes(hashed);
    for (int steps = 1;; ++steps, at = next_slot(at, t.homes.slots)) {
      Cell seen = relaxed_load(t.cells + at);
      if (seen == Table::empty) seen = compare_and_swap(t.cells + at, Cell{Table::empty}, own);
      if (seen == Table::empty) break;
      if (Table::may_hold(seen, hashed) && matches(i, Table::number_in(seen))) {
        if (own < seen) seen = Kokkos::atomic_fetch_min(t.cells + at, own);
        repeats.choose(Table::number_in(Kokkos::max(own, seen)) - t.size);
        break;
      }
      if (steps % map_tuning::steps_between_looks == 0) {
        if (steps >= longest) relaxed_store(overflow, 1U);
        if (relaxed_load(overflow) != 0) break;
      }
    }
    places(i) = at;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool matches(std::int64_t i, int number) const {
    const Table& t = this->table;
    return number < t.size ? t.same(this->row(i), t.point(number))
                           : t.same(this->row(i), this->row(number - t.size));
  }
};

/// Gives the cells of a batch their final numbers. Its items are all cells, or, where those are
/// far more, the rows.
template <class Coordinate, class Places>
struct CloseGaps {
  using Table = CoordinateTable<Coordinate>;

  Table table;
  Places places;
  Selection repeats;
  bool by_row;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (by_row && repeats.has(i)) return;
    auto& cell = table.cells[by_row ? places(i) : i];
    const int number = Table::number_in(cell);
    // No repeat lies before row 0, so other cells lose nothing, and need no branch.
    const int gap = repeats.rank(Kokkos::max(number - table.size, 0));
    cell -= gap;
  }
};

/// Turns each row's place into its slot, and stores the new points.
template <class Coordinate, class Rows, class Slots, class Flags>
struct StoreRows {
  using Table = CoordinateTable<Coordinate>;

  Table table;
  Rows rows;
  Slots slots;
  Flags inserted;
  Selection repeats;

  /// A row needs no hash, only its place.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t hash(std::int64_t i) const {
    return slots(i);
  }

  [[nodiscard]] const void* address(std::uint64_t place) const { return table.cells + place; }

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::uint64_t place) const {
    const bool first = !repeats.has(i);
    if constexpr (!std::is_same_v<Flags, NoView>) inserted(i) = first;
    if (first) {
      const int slot = table.size + static_cast<int>(i) - repeats.rank(i);
      Coordinate* point = table.storage(slot);
      for (int axis = 0; axis < table.dimension; ++axis) point[axis] = rows(i, axis);
      slots(i) = slot;
    } else {
      slots(i) = Table::number_in(table.cells[place]);
    }
  }
};

template <class Unique>
struct ListFirstRows {
  Selection repeats;
  Unique unique;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (!repeats.has(i)) unique(i - repeats.rank(i)) = static_cast<int>(i);
  }
};

/// Enters the stored points, which are distinct, into empty cells.
template <class Coordinate, class Rows>
struct IndexPoints : RowKernel<Coordinate, Rows> {
  using Table = CoordinateTable<Coordinate>;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::uint64_t hashed) const {
    const Table& t = this->table;
    const auto own = Table::cell_for(hashed, static_cast<int>(i));
    int at = t.homes(hashed);
    while (compare_and_swap(t.cells + at, std::uint64_t{Table::empty}, own) != Table::empty) {
      at = next_slot(at, t.homes.slots);
    }
  }
};

}  // namespace Keyfold::detail
