#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/map/CapacityError.hpp>
#include <Keyfold/map/detail/Chunks.hpp>
#include <Keyfold/map/detail/CoordinateInserts.hpp>
#include <Keyfold/map/detail/Selection.hpp>
#include <Keyfold/map/detail/TableMemory.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

namespace Keyfold::detail {

/// Owns what a CoordinateTable views, and grows it as batches of rows come in.
template <class Coordinate, class MemorySpace>
class CoordinateStore {
 public:
  using Table = CoordinateTable<Coordinate>;
  using Points = Kokkos::View<const Coordinate**, Kokkos::LayoutRight, MemorySpace,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  template <class Exec>
  CoordinateStore(const Exec& exec, int capacity, int dimension) {
    table_.dimension = dimension;
    grow(exec, capacity);
  }

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] int capacity() const { return capacity_; }
  [[nodiscard]] Points points() const {
    return Points(table_.points, table_.size, table_.dimension);
  }

  template <class Exec>
  void clear(const Exec& exec) {
    table_.size = 0;
    index_points(exec);
  }

  template <class Exec>
  void grow(const Exec& exec, int capacity) {
    const int slots = (capacity * map_tuning::slots_per_coordinate) + 1;
    const auto length = [&](std::size_t count) { return count * table_.dimension; };
    const auto cells =
        allocate<std::uint64_t, MemorySpace>(exec, "Keyfold::CoordinateMap::cells", slots);
    const auto points =
        allocate<Coordinate, MemorySpace>(exec, "Keyfold::CoordinateMap::points", length(capacity));
    if (table_.size > 0) {
      Kokkos::deep_copy(exec, borrow<MemorySpace>(points.data(), length(table_.size)),
                        borrow<MemorySpace>(points_.data(), length(table_.size)));
      exec.fence("Keyfold::CoordinateMap::grow");
    }
    cells_ = cells;
    points_ = points;
    capacity_ = capacity;
    table_ = {cells.data(), points.data(), Homes::of(slots), table_.dimension, table_.size};
    index_points(exec);
  }

  /// Returns the rows that were not new, which serve until the next call. Waits for the instance,
  /// but not for its last kernels.
  template <class Exec, class Rows, class Flags, class Slots>
  Selection insert(const Exec& exec, const Rows& rows, const Flags& inserted, const Slots& slots) {
    if (rows.extent(0) > static_cast<std::size_t>(largest_capacity - table_.size)) {
      throw CapacityError("Keyfold::CoordinateMap: the size and the rows of one batch exceed " +
                          std::to_string(largest_capacity) + "; insert smaller batches");
    }
    const auto count = static_cast<int>(rows.extent(0));
    Claims claims = claim(exec, rows, slots);
    if (!claims.fit) {
      index_points(exec);  // first, so that the map is sound should growing throw
      grow(exec, std::clamp(2 * capacity_, table_.size + count, largest_capacity));
      claims = claim(exec, rows, slots);
    }
    const Selection repeats = claims.repeats;
    if (claims.added != 0 && claims.added != count) {
      const bool by_row = count < table_.homes.slots / map_tuning::cells_swept_per_row;
      Kokkos::parallel_for("Keyfold::CoordinateMap::close_gaps",
                           Items<Exec>(exec, 0, by_row ? count : table_.homes.slots),
                           CloseGaps<Coordinate, Slots>{table_, slots, repeats, by_row});
    }
    for_each_key("Keyfold::CoordinateMap::store", exec, count,
                 StoreRows<Coordinate, Rows, Slots, Flags>{table_, rows, slots, inserted, repeats});
    table_.size += claims.added;
    return repeats;
  }

 private:
  struct Claims {
    Selection repeats;
    int added;
    bool fit;  ///< if not, the new points exceed the capacity, and the cells are spoilt
  };

  template <class Exec, class Rows, class Slots>
  Claims claim(const Exec& exec, const Rows& rows, const Slots& slots) {
    const auto count = static_cast<int>(rows.extent(0));
    const int room = capacity_ - table_.size;
    const Selection repeats = repeats_.none(exec, count);
    const int longest =
        count <= room ? std::numeric_limits<int>::max() : map_tuning::longest_coordinate_path;
    for_each_key("Keyfold::CoordinateMap::claim", exec, count,
                 ClaimCells<Coordinate, Rows, Slots>{
                     {table_, rows}, slots, repeats, &repeats.words[repeats.last()].bits, longest});
    repeats_.count(exec, repeats);
    const auto [overflow, repeated] = repeats_.last_word(exec, repeats);
    return {repeats, count - repeated, overflow == 0 && count - repeated <= room};
  }

  template <class Exec>
  void index_points(const Exec& exec) {
    Kokkos::deep_copy(exec, cells_, Table::empty);
    for_each_key("Keyfold::CoordinateMap::index", exec, table_.size,
                 IndexPoints<Coordinate, Points>{{table_, points()}});
  }

  Kokkos::View<std::uint64_t*, MemorySpace> cells_;
  Kokkos::View<Coordinate*, MemorySpace> points_;
  SelectionBuffer<MemorySpace> repeats_;
  Table table_;
  int capacity_ = 0;
};

}  // namespace Keyfold::detail
