#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold {

/// The positions that a product may have or, if `complemented`, may not. It shares the pattern of
/// a matrix of any value type. Every stored entry counts, even a zero.
template <IndexType Index, class MemorySpace, IndexType Offset>
  requires Kokkos::is_memory_space_v<MemorySpace>
struct Mask {
  /// The mask's shape, which must be the product's.
  /// @{
  Index rows;
  Index columns;
  /// @}

  /// The positions, in compressed rows as in a CsrMatrix. Rows may be unsorted.
  /// @{
  Kokkos::View<const Offset*, MemorySpace> row_map;
  Kokkos::View<const Index*, MemorySpace> entries;
  /// @}

  /// Whether the positions are the ones to leave out.
  bool complemented;
};

/// The Mask that a product of two matrices of the type `Matrix` takes.
template <SparseMatrix Matrix>
using MaskFor =
    Mask<typename Matrix::index_type, typename Matrix::memory_space, typename Matrix::offset_type>;

/// Admits the positions that `M` stores.
template <SparseMatrix Matrix>
[[nodiscard]] MaskFor<Matrix> only_in(const Matrix& M) {
  return {M.rows(), M.columns(), M.row_map(), M.entries(), false};
}

/// Admits the positions that `M` does not store.
template <SparseMatrix Matrix>
[[nodiscard]] MaskFor<Matrix> not_in(const Matrix& M) {
  return {M.rows(), M.columns(), M.row_map(), M.entries(), true};
}

}  // namespace Keyfold
