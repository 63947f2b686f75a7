#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>

#include <string>

namespace Keyfold::detail {

/// A matrix that shares the pattern of `M`, with uninitialised values of its own.
template <class ExecutionSpace, SparseMatrix Matrix>
Matrix with_values(const ExecutionSpace& exec, const std::string& label, const Matrix& M) {
  return Matrix(
      M.rows(), M.columns(), M.row_map(), M.entries(),
      allocate<typename Matrix::value_type, typename Matrix::memory_space>(exec, label, M.nnz()));
}

/// The entries and values of a new matrix, for kernels to write. `who` starts their labels.
template <SparseMatrix Matrix>
struct NewArrays {
  using Space = typename Matrix::memory_space;

  Kokkos::View<typename Matrix::index_type*, Space> entries;
  Kokkos::View<typename Matrix::value_type*, Space> values;

  NewArrays(const auto& exec, const std::string& who, std::size_t nnz)
      : entries(allocate<typename Matrix::index_type, Space>(exec, who + "::entries", nnz)),
        values(allocate<typename Matrix::value_type, Space>(exec, who + "::values", nnz)) {}
};

}  // namespace Keyfold::detail
