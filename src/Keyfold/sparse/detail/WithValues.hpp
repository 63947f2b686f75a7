#pragma once

#include <Keyfold/backend/Allocate.hpp>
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

}  // namespace Keyfold::detail
