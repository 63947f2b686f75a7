#pragma once

#include <Keyfold/AllocationError.hpp>
#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Footprint.hpp>
#include <Keyfold/map/CapacityError.hpp>
#include <Keyfold/map/detail/Chunks.hpp>
#include <Keyfold/map/detail/EmptiedByMove.hpp>
#include <Keyfold/map/detail/Selection.hpp>
#include <Keyfold/map/detail/coordinate/CoordinateInserts.hpp>
#include <Keyfold/map/detail/table/TableMemory.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

namespace Keyfold::detail {

/// Owns what a CoordinateTable views, and grows it as batches of rows come in. The stored points
/// are the truth, and the cells an index that can be made again from them.
template <class Coordinate, class MemorySpace>
class CoordinateStore {
 public:
  using Table = CoordinateTable<Coordinate>;
  using Points = Kokkos::View<const Coordinate**, Kokkos::LayoutRight, MemorySpace,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  template <class Exec>
  CoordinateStore(const Exec& exec, int capacity, int dimension) : dimension_(dimension) {
    grow(exec, capacity);
  }

  [[nodiscard]] Table table() const {
    if (own_.spoilt) {
      throw AllocationError(
          "Keyfold::CoordinateMap: memory ran out in an earlier call, which left the points "
          "without an index; the next insert or clear makes one");
    }
    return as_it_is();
  }

  [[nodiscard]] int size() const { return own_.size; }
  [[nodiscard]] int capacity() const { return own_.capacity; }
  [[nodiscard]] int dimension() const { return dimension_; }
  [[nodiscard]] Points points() const { return Points(own_.points.data(), size(), dimension_); }

  template <class Exec>
  void clear(const Exec& exec) {
    own_.size = 0;
    index_points(exec);
  }

  /// Returns the rows that were not new, which serve until the next call. Waits for the instance,
  /// but not for its last kernels. If it throws, the map has the points that it had.
  template <class Exec, class Rows, class Flags, class Slots>
  Selection insert(const Exec& exec, const Rows& rows, const Flags& inserted, const Slots& slots) {
    if (rows.extent(0) > static_cast<std::size_t>(largest_capacity - size())) {
      throw CapacityError("Keyfold::CoordinateMap: the size and the rows of one batch exceed " +
                          std::to_string(largest_capacity) + "; insert smaller batches");
    }
    // The rows may be the map's own points. Those must outlast a growth, and not be written over.
    const auto points = own_.points;
    const auto room =
        borrow<MemorySpace>(points.data() + length(size()), length(capacity() - size()));
    Written("Keyfold::CoordinateMap", "the room for new points", room, room.size())
        .apart_from("rows", rows, rows.extent(0));
    if (own_.homes.slots == 0) grow(exec, 0);
    if (own_.spoilt) index_points(exec);
    try {
      return add(exec, rows, inserted, slots);
    } catch (...) {
      index_points(exec);
      throw;
    }
  }

 private:
  struct Owned {
    Kokkos::View<std::uint64_t*, MemorySpace> cells;
    Kokkos::View<Coordinate*, MemorySpace> points;
    SelectionBuffer<MemorySpace> repeats;
    Homes homes;
    int size = 0;
    int capacity = 0;
    bool spoilt = false;  ///< the cells are not an index of the points
  };

  struct Claims {
    Selection repeats;
    int added;
    bool fit;  ///< if not, the new points exceed the capacity
  };

  [[nodiscard]] Table as_it_is() const {
    return {own_.cells.data(), own_.points.data(), own_.homes, dimension_, own_.size};
  }

  [[nodiscard]] std::size_t length(std::size_t points) const { return points * dimension_; }

  template <class Exec>
  void grow(const Exec& exec, int capacity) {
    const int slots = (capacity * map_tuning::slots_per_coordinate) + 1;
    const auto cells =
        allocate<std::uint64_t, MemorySpace>(exec, "Keyfold::CoordinateMap::cells", slots);
    const auto points =
        allocate<Coordinate, MemorySpace>(exec, "Keyfold::CoordinateMap::points", length(capacity));
    if (size() > 0) {
      Kokkos::deep_copy(exec, borrow<MemorySpace>(points.data(), length(size())),
                        borrow<MemorySpace>(own_.points.data(), length(size())));
      exec.fence("Keyfold::CoordinateMap::grow");
    }
    own_.cells = cells;
    own_.points = points;
    own_.capacity = capacity;
    own_.homes = Homes::of(slots);
    index_points(exec);
  }

  template <class Exec, class Rows, class Flags, class Slots>
  Selection add(const Exec& exec, const Rows& rows, const Flags& inserted, const Slots& slots) {
    const auto count = static_cast<int>(rows.extent(0));
    Claims claims = claim(exec, rows, slots);
    if (!claims.fit) {
      grow(exec, std::clamp(2 * capacity(), size() + count, largest_capacity));
      claims = claim(exec, rows, slots);
    }
    const Table table = as_it_is();
    const Selection repeats = claims.repeats;
    if (claims.added != 0 && claims.added != count) {
      const bool by_row = count < table.homes.slots / map_tuning::cells_swept_per_row;
      Kokkos::parallel_for("Keyfold::CoordinateMap::close_gaps",
                           range(exec, by_row ? count : table.homes.slots),
                           CloseGaps<Coordinate, Slots>{table, slots, repeats, by_row});
    }
    for_each_key("Keyfold::CoordinateMap::store", exec, count,
                 StoreRows<Coordinate, Rows, Slots, Flags>{table, rows, slots, inserted, repeats});
    own_.size += claims.added;
    own_.spoilt = false;
    return repeats;
  }

  template <class Exec, class Rows, class Slots>
  Claims claim(const Exec& exec, const Rows& rows, const Slots& slots) {
    const auto count = static_cast<int>(rows.extent(0));
    const int room = capacity() - size();
    const Selection repeats = own_.repeats.none(exec, count);
    const int longest =
        count <= room ? std::numeric_limits<int>::max() : map_tuning::longest_coordinate_path;
    own_.spoilt = true;
    for_each_key(
        "Keyfold::CoordinateMap::claim", exec, count,
        ClaimCells<Coordinate, Rows, Slots>{
            {as_it_is(), rows}, slots, repeats, &repeats.words[repeats.last()].bits, longest});
    own_.repeats.count(exec, repeats);
    const auto [overflow, repeated] = own_.repeats.last_word(exec, repeats);
    return {repeats, count - repeated, overflow == 0 && count - repeated <= room};
  }

  template <class Exec>
  void index_points(const Exec& exec) {
    own_.spoilt = true;
    Kokkos::deep_copy(exec, own_.cells, Table::empty);
    for_each_key("Keyfold::CoordinateMap::index", exec, size(),
                 IndexPoints<Coordinate, Points>{{as_it_is(), points()}});
    own_.spoilt = false;
  }

  EmptiedByMove<Owned> own_;
  int dimension_;
};

}  // namespace Keyfold::detail
