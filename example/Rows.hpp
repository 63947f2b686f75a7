#pragma once

#include <Keyfold/sparse/Copy.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>

#include <Kokkos_Core.hpp>

#include <numeric>

/// A matrix in the default memory space. `list(row, add)` calls `add(column, value)` for each
/// entry.
template <class Value, class List>
Keyfold::CsrMatrix<Value> from_rows(int rows, int columns, const List& list) {
  const Kokkos::View<int*, Kokkos::HostSpace> row_map("row_map", rows + 1);
  for (int row = 0; row < rows; ++row) {
    row_map(row + 1) = row_map(row);
    list(row, [&](int, Value) { ++row_map(row + 1); });
  }
  const Kokkos::View<int*, Kokkos::HostSpace> entries("entries", row_map(rows));
  const Kokkos::View<Value*, Kokkos::HostSpace> values("values", row_map(rows));
  for (int row = 0, next = 0; row < rows; ++row) {
    list(row, [&](int column, Value value) {
      entries(next) = column;
      values(next++) = value;
    });
  }
  return Keyfold::copy_to<Kokkos::DefaultExecutionSpace::memory_space>(
      Kokkos::DefaultExecutionSpace{},
      Keyfold::CsrMatrix<Value, int, Kokkos::HostSpace>(rows, columns, row_map, entries, values));
}

template <class Value>
Value sum_of_entries(const Keyfold::CsrMatrix<Value>& A) {
  const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, A.values());
  return std::accumulate(values.data(), values.data() + values.size(), Value{});
}
