#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/cpu/Flags.hpp>
#include <Keyfold/backend/cpu/SumVector.hpp>
#include <Keyfold/sparse/pattern/Tile.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/LazyArray.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ScratchSizes.hpp>
#include <Keyfold/spgemm/detail/host/terms/Row.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace Keyfold::detail::host {

/// An array whose first item has the number `first`. That is subtracted once, and not for each
/// term; from the address as a number, since a pointer may not leave its array.
template <class T>
class ByColumn {
 public:
  ByColumn(T* items, std::uint64_t first)
      : origin_(reinterpret_cast<std::uintptr_t>(items) - (first * sizeof(T))) {}

  T& operator[](std::uint64_t column) const {
    return *reinterpret_cast<T*>(origin_ + (column * sizeof(T)));  // NOLINT(*-no-int-to-ptr)
  }

 private:
  std::uintptr_t origin_;
};

/// The columns that the dense arrays stand for: a row's span, widened to a whole group of flags
/// at its start and a whole tile at its end.
struct Window {
  static constexpr std::size_t most_margin = cpu::flag_step + cpu::tile_items;

  std::uint64_t first;
  std::size_t size;

  explicit Window(const Row& row)
      : first(row.low - (row.low % cpu::flag_step)),
        size(round_up(row.high - first, cpu::tile_items)) {}

  template <class T>
  [[nodiscard]] ByColumn<T> over(LazyArray<T>& array, const T& initial) const {
    return {array.first(size, initial), first};
  }
};

/// One thread's arrays with an item for each column of a Window. Within one kernel they serve
/// either to count or to fill, in one semiring. A row leaves the sums, words and flags at zero.
template <class Value>
class DenseArrays {
 public:
  static constexpr std::size_t most_span = std::size_t{1} << 31;
  // For each column. The last byte is for the words and the groups of flags.
  static constexpr std::size_t bytes_to_count = sizeof(Place) + 1;
  static constexpr std::size_t bytes_to_fill = bytes_to_count + sizeof(Value) + sizeof(cpu::Flag);

  LazyArray<Place> marks;  ///< stamps when counting, places when filling
  LazyArray<Value> sums;
  LazyArray<std::uint32_t> words;  ///< a bitmap
  // Room for lists of flags, of their groups, and of the bitmap's columns.
  std::uint32_t* found;
  std::uint32_t* found_groups;
  std::uint32_t* found_columns;

  DenseArrays(const ScratchSizes& sizes, HostArena& arena)
      : DenseArrays(sizes, sizes.dense_span + Window::most_margin, arena) {}

  /// The span of arrays for B's `columns`, with room for `most`.
  static std::size_t span_for(std::uint64_t columns, std::size_t most) {
    return std::min<std::uint64_t>({columns, most, most_span});
  }

  /// The first of `count` stamps that are larger than any in the marks, which therefore are seldom
  /// cleared.
  Place next_stamps(std::size_t count) {
    if (stamp_ + count >= most_places_apart) {
      marks.forget();
      stamp_ = 0;
    }
    return static_cast<Place>(std::exchange(stamp_, stamp_ + count) + 1);
  }

  [[nodiscard]] std::size_t last_stamp() const { return stamp_; }

  cpu::FlagSet flags(std::size_t count) {
    return {flags_.first(flag_count(count), cpu::Flag::lowered),
            groups_.first(group_count(count), cpu::Flag::lowered)};
  }

 private:
  DenseArrays(const ScratchSizes& sizes, std::size_t columns, HostArena& arena)
      : DenseArrays(sizes, columns, sizes.tiled ? divide_up(columns, tile_width) : 0, arena) {}

  DenseArrays(const ScratchSizes& sizes, std::size_t columns, std::size_t word_count,
              HostArena& arena)
      : marks(arena, columns),
        sums(arena, sizes.to_fill(columns)),
        words(arena, word_count),
        found(take_list(arena, std::max(std::min(sizes.widest, columns), word_count))),
        found_groups(take_list(arena, group_count(columns))),
        found_columns(take_list(arena, sizes.tiled ? std::min(sizes.widest, columns) : 0)),
        flags_(arena, flag_count(std::max(sizes.to_fill(columns), word_count))),
        groups_(arena, group_count(columns)) {}

  static std::size_t flag_count(std::size_t items) { return round_up(items, cpu::flag_step); }
  static std::size_t group_count(std::size_t items) {
    return flag_count(divide_up(items, cpu::flag_step));
  }
  static std::uint32_t* take_list(HostArena& arena, std::size_t count) {
    return arena.take<std::uint32_t>(count + cpu::list_overrun);
  }

  LazyArray<cpu::Flag> flags_;
  LazyArray<cpu::Flag> groups_;
  std::size_t stamp_ = 0;
};

}  // namespace Keyfold::detail::host
