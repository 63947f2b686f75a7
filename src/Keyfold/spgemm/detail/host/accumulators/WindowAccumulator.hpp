#pragma once

#include <Keyfold/core/Search.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/DenseAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/terms/Row.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// The dense accumulator for a long row that is wider than its arrays: it takes `width` columns at
/// a time. It cannot list places, since it visits the terms in another order.
template <class Value, class Index, class Offset>
struct WindowAccumulator {
  DenseAccumulator<Value, Index, Offset> dense;
  std::uint64_t width;

  [[nodiscard]] std::size_t count(const Row& row) const {
    std::size_t distinct = 0;
    for_each_window(row, [&](const Row& window) { distinct += dense.count(window); });
    return distinct;
  }

  template <class Column, class Math>
  void sum(const Row& row, Output<Column> rest, const Math& values) const {
    for_each_window(row, [&](const Row& window) {
      Output<Column> out = rest;
      if constexpr (Output<Column>::has_columns) {
        out.size = first_at_least<std::size_t>(rest.columns, 0, rest.size,
                                               static_cast<Index>(window.high));
      }
      const std::size_t size = dense.sum(window, out, values);
      rest = {rest.columns + size, rest.begin + size, rest.size - size};
    });
  }

 private:
  /// A window keeps the row's number of terms, which is too large for them to be gathered.
  template <class Visit>
  void for_each_window(const Row& row, const Visit& visit) const {
    Row window = row;
    window.clipped = true;
    for (; window.low < row.high; window.low = window.high) {
      window.high = window.low + std::min(width, row.high - window.low);
      visit(window);
    }
  }
};

}  // namespace Keyfold::detail::host
