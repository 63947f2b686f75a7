#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <vector>

namespace Keyfold::test {

/// One entry of a matrix, counted from zero.
template <class Value>
struct Entry {
  std::int64_t row;
  std::int64_t column;
  Value value;

  bool operator==(const Entry&) const = default;

  friend std::ostream& operator<<(std::ostream& out, const Entry& entry) {
    return out << '(' << entry.row << ", " << entry.column << ": " << entry.value << ')';
  }
};

template <class Value = double>
using Entries = std::vector<Entry<Value>>;

template <class Value = double, class Index = int, class Offset = Index>
using MatrixOnHost = CsrMatrix<Value, Index, Kokkos::HostSpace, Offset>;

/// The entries of a host matrix, in the order in which it stores them.
template <SparseMatrix Matrix>
Entries<typename Matrix::value_type> entries_of(const Matrix& A) {
  Entries<typename Matrix::value_type> list;
  for (typename Matrix::index_type row = 0; row < A.rows(); ++row) {
    for (auto i = A.row_map()(row); i < A.row_map()(row + 1); ++i) {
      list.push_back({static_cast<std::int64_t>(row), static_cast<std::int64_t>(A.entries()(i)),
                      A.values()(i)});
    }
  }
  return list;
}

/// The host matrix that stores `list`, whose rows rise, as it is.
template <SparseMatrix Matrix>
Matrix matrix_of(std::int64_t rows, std::int64_t columns,
                 const Entries<typename Matrix::value_type>& list) {
  using Index = typename Matrix::index_type;
  const Kokkos::View<typename Matrix::offset_type*, Kokkos::HostSpace> row_map("row_map", rows + 1);
  const Kokkos::View<Index*, Kokkos::HostSpace> entries("entries", list.size());
  const typename Matrix::values_type values("values", list.size());
  for (std::size_t i = 0; i < list.size(); ++i) {
    ++row_map(list[i].row + 1);
    entries(i) = static_cast<Index>(list[i].column);
    values(i) = list[i].value;
  }
  for (std::int64_t row = 0; row < rows; ++row) row_map(row + 1) += row_map(row);
  return Matrix(rows, columns, row_map, entries, values);
}

}  // namespace Keyfold::test
