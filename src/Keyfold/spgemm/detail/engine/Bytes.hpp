#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/spgemm/Options.hpp>

#include <cstddef>

// The sizes that budgets are measured by.

namespace Keyfold::detail {

/// The memory of a matrix of this type and size.
template <SparseMatrix Matrix>
std::size_t matrix_bytes(std::size_t rows, std::size_t nnz) {
  return ((rows + 1) * sizeof(typename Matrix::offset_type)) +
         (nnz * (sizeof(typename Matrix::index_type) + sizeof(typename Matrix::value_type)));
}

/// The memory of A, B and a C of `nnz` entries together: the yardstick of every budget.
template <SparseMatrix Matrix>
std::size_t product_bytes(const Matrix& A, const Matrix& B, std::size_t nnz) {
  return matrix_bytes<Matrix>(A.rows(), A.nnz()) + matrix_bytes<Matrix>(B.rows(), B.nnz()) +
         matrix_bytes<Matrix>(A.rows(), nnz);
}

template <SparseMatrix Matrix>
std::size_t reuse_budget(const SpgemmOptions& options, const Matrix& A, const Matrix& B,
                         std::size_t nnz) {
  // Enough to record twelve terms for each entry of the three, and several times as many in blocks.
  constexpr std::size_t default_multiple = 2;
  return options.reuse_bytes.value_or(default_multiple * product_bytes(A, B, nnz));
}

}  // namespace Keyfold::detail
