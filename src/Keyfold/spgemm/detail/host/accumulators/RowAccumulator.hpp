#pragma once

#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/host/terms/Row.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace Keyfold::detail::host {

/// Where a term goes, counted from some entry of C.
using Place = std::uint16_t;
inline constexpr std::size_t most_places_apart = std::size_t{std::numeric_limits<Place>::max()} + 1;

/// Entries of C.
struct Extent {
  std::size_t begin = 0;
  std::size_t size = 0;
};

/// The entries of C that one row fills. `Column` is const if a plan has written the columns.
template <class Column>
struct Output {
  static constexpr bool has_columns = std::is_const_v<Column>;

  Column* columns;  ///< the row's
  std::size_t begin;
  std::size_t size;

  void set_column([[maybe_unused]] std::size_t place, [[maybe_unused]] std::uint64_t column) const {
    if constexpr (!has_columns) columns[place] = static_cast<Column>(column);
  }
};

/// Where a row's places are to be listed: nowhere, if `items` is null.
struct PlaceList {
  Place* items = nullptr;
  std::size_t before = 0;  ///< the place of the row's first entry

  void set(std::size_t term, std::size_t place) const {
    items[term] = static_cast<Place>(before + place);
  }
};

/// A way to form a row of C that has terms. `count` gives the number of its entries. `sum` writes
/// its sorted columns and its values.
template <class T, class Value, class Index>
concept RowAccumulator =
    requires(const T accumulator, Row row, Output<Index> out, Arithmetic<Value, PlusTimes> values) {
      { accumulator.count(row) } -> std::same_as<std::size_t>;
      accumulator.sum(row, out, values);
    };

/// One whose `place` writes the sorted columns, and lists where each term goes.
template <class T, class Value, class Index>
concept ListingAccumulator =
    RowAccumulator<T, Value, Index> && requires(const T accumulator, Row row, Output<Index> out) {
      accumulator.place(row, out, PlaceList{});
    };

}  // namespace Keyfold::detail::host
