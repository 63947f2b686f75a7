#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>

#include <KokkosSparse_CrsMatrix.hpp>
#include <Kokkos_Core.hpp>

#include <type_traits>

namespace Keyfold::kk {

/// Any KokkosSparse::CrsMatrix.
template <class T>
concept CrsMatrixType = KokkosSparse::is_crs_matrix<T>::value;

/// The CsrMatrix with the types of `Crs`.
template <CrsMatrixType Crs>
using CsrMatrixFor =
    CsrMatrix<typename Crs::non_const_value_type, typename Crs::non_const_ordinal_type,
              typename Crs::memory_space, typename Crs::non_const_size_type>;

namespace detail {

/// Values for an operand, which is only read. Const ones are borrowed.
template <SparseMatrix Matrix, class Values>
typename Matrix::values_type operand_values(const Values& values) {
  if constexpr (std::is_const_v<typename Values::value_type>) {
    return typename Matrix::values_type(const_cast<typename Matrix::value_type*>(values.data()),
                                        values.size());
  } else {
    return values;
  }
}

}  // namespace detail

/// `A` on the same arrays. If its values are const, it must outlive the result.
template <CrsMatrixType Crs>
[[nodiscard]] CsrMatrixFor<Crs> from_crs(const Crs& A) {
  return {A.numRows(), A.numCols(), A.graph.row_map, A.graph.entries,
          detail::operand_values<CsrMatrixFor<Crs>>(A.values)};
}

/// `A` on the same arrays. A CrsMatrix can change its columns, so those of a plan's result, which
/// the plan relies on, are copied on `exec`.
template <CrsMatrixType Crs, ExecutionSpaceFor<CsrMatrixFor<Crs>> ExecutionSpace>
[[nodiscard]] Crs to_crs(const ExecutionSpace& exec, const CsrMatrixFor<Crs>& A) {
  auto entries = A.writable_entries();
  if (entries.size() != A.entries().size()) {
    entries =
        Keyfold::detail::allocate<typename Crs::non_const_ordinal_type, typename Crs::memory_space>(
            exec, "Keyfold::to_crs::entries", A.nnz());
    Kokkos::deep_copy(exec, entries, A.entries());
  }
  return Crs("Keyfold::to_crs", A.columns(), A.values(),
             typename Crs::staticcrsgraph_type(entries, A.row_map()));
}

}  // namespace Keyfold::kk
