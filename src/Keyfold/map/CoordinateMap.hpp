#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Arguments.hpp>
#include <Keyfold/core/Footprint.hpp>
#include <Keyfold/map/CapacityError.hpp>
#include <Keyfold/map/CoordinateMapRef.hpp>
#include <Keyfold/map/KeyOps.hpp>
#include <Keyfold/map/detail/coordinate/CoordinateQueries.hpp>
#include <Keyfold/map/detail/coordinate/CoordinateStore.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

namespace Keyfold {

/// What CoordinateMap::renumber found out about a batch of rows.
template <class MemorySpace>
struct Renumbering {
  Kokkos::View<int*, MemorySpace> unique;   ///< the first row of each new point, ascending
  Kokkos::View<int*, MemorySpace> inverse;  ///< the slot of each row
};

/// The neighbours that CoordinateMap::neighbour_map found, as pairs grouped by offset.
/// For offset k and each p from starts(k) to starts(k + 1), row rows(p) plus that offset is the
/// point in slot slots(p). The rows of one offset ascend.
template <class MemorySpace>
struct NeighbourMap {
  Kokkos::View<int*, MemorySpace> starts;  ///< each offset's first pair, then the number of pairs
  Kokkos::View<int*, MemorySpace> rows;    ///< for each pair, the row that was asked about
  Kokkos::View<int*, MemorySpace> slots;   ///< for each pair, the slot of that row's neighbour
};

/// Numbers distinct points of integer coordinates, whose dimension is known at run time. They are
/// numbered from zero in the order of their first occurrence, the same on every run and backend.
/// That number is the point's slot, and never changes. The map grows when it must.
///
/// Points come as the rows of a View. Each call runs on the instance that it is given, and waits
/// for it only if it says so. A call that is not const must not overlap with any other use. A move
/// leaves an empty map of capacity zero.
template <std::signed_integral Coordinate = int,
          KokkosMemorySpace MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class CoordinateMap {
 public:
  /// The template's arguments, and the type that ref() returns.
  /// @{
  using coordinate_type = Coordinate;
  using memory_space = MemorySpace;
  using ref_type = CoordinateMapRef<Coordinate>;
  /// @}

  /// The slot of a point that is not in the map.
  static constexpr int absent = no_slot;

  /// An empty map with room for `capacity` points of `dimension` coordinates. Throws
  /// std::invalid_argument if the capacity is not between 0 and 2³⁰ − 1 or the dimension is not
  /// positive, and AllocationError.
  template <ExecutionSpaceOver<MemorySpace> Exec>
  CoordinateMap(const Exec& exec, std::int64_t capacity, int dimension)
      : store_(exec, detail::checked_capacity("Keyfold::CoordinateMap", capacity),
               checked_dimension(dimension)) {}

  /// A map owns its memory, so it can be moved but not copied.
  /// @{
  CoordinateMap(const CoordinateMap&) = delete;
  CoordinateMap(CoordinateMap&&) noexcept = default;
  CoordinateMap& operator=(const CoordinateMap&) = delete;
  CoordinateMap& operator=(CoordinateMap&&) noexcept = default;
  ~CoordinateMap() = default;
  /// @}

  /// A handle for kernels to search the map with, valid until the map is next changed.
  [[nodiscard]] ref_type ref() const { return ref_type(store_.table()); }

  /// The number of distinct points. The host knows it, so this does not wait.
  [[nodiscard]] int size() const { return store_.size(); }

  /// The number of points that fit before the map has to grow.
  [[nodiscard]] int capacity() const { return store_.capacity(); }

  /// The number of coordinates in each point.
  [[nodiscard]] int dimension() const { return store_.dimension(); }

  /// The point in each slot, as a View of the map's own memory that serves until the next change.
  [[nodiscard]] auto coordinates() const { return store_.points(); }

  /// Removes all points and keeps the memory. Numbering starts again from zero.
  template <ExecutionSpaceOver<MemorySpace> Exec>
  void clear(const Exec& exec) {
    store_.clear(exec);
  }

  /// Writes for each row whether it is the first occurrence of a new point, and its slot. Waits
  /// for the instance to learn the new size, but not for the outputs.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Coordinate, 2> Rows,
            OutputViewOf<Exec, bool> Flags, IndexView<Exec> Slots>
  void insert(const Exec& exec, const Rows& rows, const Flags& inserted, const Slots& slots) {
    constexpr const char* label = "Keyfold::CoordinateMap::insert";
    require_rows(label, rows, slots);
    detail::require_items(label, "inserted", inserted.size(), rows.extent(0));
    const detail::Written flags(label, "inserted", inserted, rows.extent(0));
    flags.apart_from("rows", rows);
    flags.apart_from("slots", slots);
    detail::Written(label, "slots", slots, rows.extent(0)).apart_from("rows", rows);
    store_.insert(exec, rows, inserted, slots);
  }

  /// As insert, but lists the rows that were new at the start of `unique`, and returns their
  /// number. Both outputs have an item for each row.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Coordinate, 2> Rows,
            IndexView<Exec> Unique, IndexView<Exec> Inverse>
  int renumber(const Exec& exec, const Rows& rows, const Unique& unique, const Inverse& inverse) {
    detail::require_items(renumbering, "unique", unique.size(), rows.extent(0));
    // It may lie over the rows, since it is written last.
    detail::Written(renumbering, "unique", unique, rows.extent(0)).apart_from("inverse", inverse);
    return renumber_into(exec, rows, inverse, [&](int) { return unique; });
  }

  /// Inserts the rows, and returns `unique` and `inverse` in new Views of just the right lengths.
  /// Waits for the instance to learn the new size, but not for the outputs.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Coordinate, 2> Rows>
  [[nodiscard]] Renumbering<MemorySpace> renumber(const Exec& exec, const Rows& rows) {
    Renumbering<MemorySpace> result{{}, indices(exec, "inverse", rows.extent(0))};
    renumber_into(exec, rows, result.inverse,
                  [&](int added) { return result.unique = indices(exec, "unique", added); });
    return result;
  }

  /// Writes each row's slot, or `absent`.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Coordinate, 2> Rows,
            IndexView<Exec> Slots>
  void find(const Exec& exec, const Rows& rows, const Slots& slots) const {
    constexpr const char* label = "Keyfold::CoordinateMap::find";
    require_rows(label, rows, slots);
    detail::Written(label, "slots", slots, rows.extent(0)).in_place_of_or_apart_from("rows", rows);
    detail::for_each_key(label, exec, rows.extent(0),
                         detail::FindRows<Coordinate, Rows, Slots>{{store_.table(), rows}, slots});
  }

  /// Writes to slots(i, k) the slot of row i plus offset k, or `absent`. A sum beyond the range of
  /// a Coordinate is absent.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Coordinate, 2> Rows,
            InputViewOf<Exec, Coordinate, 2> Offsets, IndexView<Exec, 2> Slots>
  void find_neighbours(const Exec& exec, const Rows& rows, const Offsets& offsets,
                       const Slots& slots) const {
    constexpr const char* label = "Keyfold::CoordinateMap::find_neighbours";
    require_rows(label, rows, slots);
    require_dimension(label, offsets);
    detail::require_items(label, "a row of the output", slots.extent(1), offsets.extent(0));
    const detail::Written written(label, "slots", slots, rows.extent(0));
    written.apart_from("rows", rows);
    written.apart_from("offsets", offsets, offsets.extent(0));
    detail::for_each_key(label, exec, rows.extent(0) * offsets.extent(0),
                         detail::FindNeighbours<Coordinate, Rows, Offsets, Slots>{
                             {store_.table(), rows}, offsets, slots});
  }

  /// The neighbours that exist, as pairs grouped by offset. Waits for the instance. Throws
  /// std::length_error if the number of rows times that of offsets exceeds 2³¹ − 1.
  template <ExecutionSpaceOver<MemorySpace> Exec, InputViewOf<Exec, Coordinate, 2> Rows,
            InputViewOf<Exec, Coordinate, 2> Offsets>
  [[nodiscard]] NeighbourMap<MemorySpace> neighbour_map(const Exec& exec, const Rows& rows,
                                                        const Offsets& offsets) const {
    constexpr const char* label = "Keyfold::CoordinateMap::neighbour_map";
    const std::size_t items = rows.extent(0) * offsets.extent(0);
    if (items > std::numeric_limits<int>::max()) {
      throw std::length_error(std::string(label) + ": rows times offsets exceed 2^31 - 1; pass " +
                              "fewer offsets at a time, or call find_neighbours");
    }
    const auto table = indices(exec, "neighbours", items);
    find_neighbours(exec, rows, offsets,
                    Kokkos::View<int**, Kokkos::LayoutLeft, MemorySpace>(
                        table.data(), rows.extent(0), offsets.extent(0)));
    detail::SelectionBuffer<MemorySpace> buffer;
    const auto found = buffer.where(exec, static_cast<int>(items), detail::IsSlot{table.data()});
    const int pairs = buffer.last_word(exec, found).before;
    NeighbourMap<MemorySpace> result{indices(exec, "starts", offsets.extent(0) + 1),
                                     indices(exec, "rows", pairs), indices(exec, "slots", pairs)};
    const auto count = static_cast<int>(rows.extent(0));
    detail::for_each_chosen(
        label, exec, found,
        detail::ListPair{table.data(), count, result.rows.data(), result.slots.data()});
    Kokkos::parallel_for(label, detail::range(exec, result.starts.size()),
                         detail::ListStarts{found, count, result.starts.data()});
    exec.fence(label);
    return result;
  }

 private:
  static constexpr const char* renumbering = "Keyfold::CoordinateMap::renumber";

  static int checked_dimension(int dimension) {
    if (dimension < 1) {
      throw std::invalid_argument("Keyfold::CoordinateMap: the dimension " +
                                  std::to_string(dimension) + " is not positive");
    }
    return dimension;
  }

  template <class Exec>
  static auto indices(const Exec& exec, const std::string& name, std::size_t count) {
    return detail::allocate<int, MemorySpace>(exec, "Keyfold::CoordinateMap::" + name, count);
  }

  template <class Rows>
  void require_dimension(const char* label, const Rows& rows) const {
    if (rows.extent_int(1) != dimension()) {
      throw std::invalid_argument(std::string(label) + ": rows of " +
                                  std::to_string(rows.extent(1)) + " coordinates, in a map of " +
                                  "dimension " + std::to_string(dimension()));
    }
  }

  template <class Rows, class Out>
  void require_rows(const char* label, const Rows& rows, const Out& out) const {
    require_dimension(label, rows);
    detail::require_items(label, "the output", out.extent(0), rows.extent(0));
  }

  /// `make_unique(added)` gives the View for the new rows.
  template <class Exec, class Rows, class Inverse, class MakeUnique>
  int renumber_into(const Exec& exec, const Rows& rows, const Inverse& inverse,
                    const MakeUnique& make_unique) {
    require_rows(renumbering, rows, inverse);
    detail::Written(renumbering, "inverse", inverse, rows.extent(0)).apart_from("rows", rows);
    const int before = size();
    const detail::Selection repeats = store_.insert(exec, rows, detail::NoView{}, inverse);
    auto unique = make_unique(size() - before);
    Kokkos::parallel_for(renumbering, detail::range(exec, repeats.items),
                         detail::ListFirstRows<decltype(unique)>{repeats, unique});
    return size() - before;
  }

  detail::CoordinateStore<Coordinate, MemorySpace> store_;
};

}  // namespace Keyfold
