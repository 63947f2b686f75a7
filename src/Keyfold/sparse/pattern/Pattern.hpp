#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold::detail {

/// Where a matrix has entries, as bare pointers for kernels.
template <class Index, class Offset>
struct Pattern {
  using index_type = Index;
  using offset_type = Offset;

  Index rows = 0;
  Index columns = 0;
  Offset nnz = 0;
  const Offset* row_map = nullptr;  ///< may be null if there are no rows
  const Index* entries = nullptr;

  [[nodiscard]] KOKKOS_FUNCTION Offset begin(Index row) const { return row_map[row]; }
  [[nodiscard]] KOKKOS_FUNCTION Offset end(Index row) const { return row_map[row + 1]; }
  [[nodiscard]] KOKKOS_FUNCTION Offset length(Index row) const { return end(row) - begin(row); }

  bool operator==(const Pattern&) const = default;
};

template <SparseMatrix Matrix>
using PatternOf = Pattern<typename Matrix::index_type, typename Matrix::offset_type>;

template <SparseMatrix Matrix>
PatternOf<Matrix> pattern_of(const Matrix& matrix) {
  const auto* row_map = matrix.row_map().size() > 0 ? matrix.row_map().data() : nullptr;
  return {matrix.rows(), matrix.columns(), matrix.nnz(), row_map, matrix.entries().data()};
}

}  // namespace Keyfold::detail
