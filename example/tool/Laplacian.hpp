#pragma once

#include <Kokkos_Core.hpp>

namespace tool {

/// The built-in example, on the host: the five-point Laplacian of a square grid.
template <class Matrix>
Matrix laplacian() {
  constexpr int side = 300;
  constexpr int rows = side * side;
  constexpr int nnz = (5 * rows) - (4 * side);
  const Kokkos::View<typename Matrix::offset_type*, Kokkos::HostSpace> row_map("row_map", rows + 1);
  const Kokkos::View<typename Matrix::index_type*, Kokkos::HostSpace> entries("entries", nnz);
  const typename Matrix::values_type values("values", nnz);

  int size = 0;
  const auto append = [&](int column, double value) {
    entries(size) = column;
    values(size++) = value;
  };
  for (int row = 0; row < rows; ++row) {
    if (row >= side) append(row - side, -1);
    if (row % side > 0) append(row - 1, -1);
    append(row, 4);
    if (row % side < side - 1) append(row + 1, -1);
    if (row < rows - side) append(row + side, -1);
    row_map(row + 1) = size;
  }
  return Matrix(rows, rows, row_map, entries, values);
}

}  // namespace tool
