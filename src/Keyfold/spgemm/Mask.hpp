#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace Keyfold {

/// The positions that a product may have or, if `complemented`, may not. It shares the pattern of
/// a matrix of any value type. Every stored entry counts, even a zero.
template <IndexType Index, class MemorySpace, IndexType Offset>
  requires Kokkos::is_memory_space_v<MemorySpace>
struct Mask {
  Index rows;
  Index columns;
  Kokkos::View<const Offset*, MemorySpace> row_map;
  Kokkos::View<const Index*, MemorySpace> entries;
  bool complemented;
};

template <SparseMatrix Matrix>
using MaskFor =
    Mask<typename Matrix::index_type, typename Matrix::memory_space, typename Matrix::offset_type>;

/// Admits the positions that `M` stores.
template <SparseMatrix Matrix>
[[nodiscard]] MaskFor<Matrix> only_in(const Matrix& M) {
  return {M.rows(), M.columns(), M.row_map(), M.entries(), false};
}

/// Admits all other positions.
template <SparseMatrix Matrix>
[[nodiscard]] MaskFor<Matrix> not_in(const Matrix& M) {
  return {M.rows(), M.columns(), M.row_map(), M.entries(), true};
}

}  // namespace Keyfold
