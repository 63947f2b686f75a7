#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace Keyfold::detail::host {

/// Where a product goes, counted from some entry of C.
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

  void set(std::size_t product, std::size_t place) const {
    items[product] = static_cast<Place>(before + place);
  }
};

}  // namespace Keyfold::detail::host
