#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/detail/NewArrays.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail {

template <class Value, class Index, class Offset>
struct WriteIdentity {
  std::int64_t size;
  Offset* row_map;
  Index* entries;
  Value* values;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    row_map[row] = static_cast<Offset>(row);
    if (row < size) {
      entries[row] = static_cast<Index>(row);
      values[row] = Value{1};
    }
  }
};

/// A product with it sorts a matrix's rows, and sums their repeated columns.
template <SparseMatrix Matrix, class ExecutionSpace>
Matrix identity(const ExecutionSpace& exec, std::size_t size) {
  using Value = typename Matrix::value_type;
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;
  const auto row_map = allocate<Offset, Space>(exec, "Keyfold::identity::row_map", size + 1);
  const auto [entries, values] = NewArrays<Matrix>(exec, "Keyfold::identity", size);
  const Matrix I(size, size, row_map, entries, values);
  Kokkos::parallel_for(
      "Keyfold::identity::write", range(exec, size + 1),
      WriteIdentity<Value, Index, Offset>{static_cast<std::int64_t>(size), row_map.data(),
                                          entries.data(), values.data()});
  return I;
}

}  // namespace Keyfold::detail
