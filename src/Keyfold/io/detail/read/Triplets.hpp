#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/io/detail/HostTasks.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <utility>

namespace Keyfold::detail {

/// The entries of a file in its order, counted from zero. In a file with a symmetry, each is
/// followed by its mirror image; the image of a diagonal entry has the column `no_column`.
template <class Matrix>
struct Triplets {
  using Index = typename Matrix::index_type;
  using Value = typename Matrix::value_type;
  template <class T>
  using Array = Kokkos::View<T*, Kokkos::HostSpace>;

  /// Free, since the number of columns fits Index too.
  static constexpr Index no_column = std::numeric_limits<Index>::max();
  /// Pages cost nothing until they are written, so grow far and copy seldom.
  static constexpr std::size_t growth = 8;

  Array<Index> rows;
  Array<Index> columns;
  Array<Value> values;

  void set(std::size_t i, Index row, Index column, Value value) const {
    rows(i) = row;
    columns(i) = column;
    values(i) = value;
  }

  /// Makes room for the `seen` triplets that the file is known to hold. What its header `declared`
  /// only ever limits the room.
  void reserve(std::size_t seen, std::size_t declared) {
    if (std::min(seen, declared) <= rows.size()) return;
    const std::size_t room = std::min(seen * growth, declared);
    grow(rows, room);
    grow(columns, room);
    grow(values, room);
  }

 private:
  template <class T>
  static void grow(Array<T>& array, std::size_t size) {
    const HostExecution exec;
    const auto grown =
        allocate<T, Kokkos::HostSpace>(exec, "Keyfold::read_matrix_market::triplets", size);
    Kokkos::deep_copy(exec, Kokkos::subview(grown, std::pair(std::size_t{0}, array.size())), array);
    exec.fence("Keyfold::read_matrix_market::grow");
    array = grown;
  }
};

}  // namespace Keyfold::detail
