#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/detail/Allocate.hpp>
#include <Keyfold/sparse/detail/GroupByKey.hpp>
#include <Keyfold/sparse/detail/Inspect.hpp>
#include <Keyfold/sparse/detail/RunningMaximum.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstddef>

namespace Keyfold {
namespace detail {

template <class Matrix>
using IndicesOf = Kokkos::View<typename Matrix::index_type*, typename Matrix::memory_space>;

template <class Matrix>
struct MarkRowStarts {
  typename Matrix::row_map_type row_map;
  IndicesOf<Matrix> row_of_entry;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    if (row_map(row) == row_map(row + 1)) return;
    row_of_entry(row_map(row)) = static_cast<typename Matrix::index_type>(row);
  }
};

template <class Matrix>
struct GatherTranspose {
  typename Matrix::row_map_type origins;
  IndicesOf<Matrix> row_of_entry;
  typename Matrix::values_type values;
  IndicesOf<Matrix> transposed_entries;
  typename Matrix::values_type transposed_values;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    transposed_entries(i) = row_of_entry(origins(i));
    transposed_values(i) = values(origins(i));
  }
};

}  // namespace detail

/// The transpose of `A`, not conjugated, with sorted rows. Entries that repeat stay apart, in
/// their order in `A`, so the result is the same on every run and backend.
///
/// Runs on `exec`. Throws std::invalid_argument if the row map or a column of `A` is out of range,
/// and AllocationError.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
[[nodiscard]] Matrix transpose(const ExecutionSpace& exec, const Matrix& A) {
  using Index = typename Matrix::index_type;
  using Space = typename Matrix::memory_space;
  const Kokkos::Profiling::ScopedRegion region("Keyfold::transpose");
  detail::check_pattern(exec, "Keyfold::transpose: A", A);

  const std::size_t nnz = A.nnz();
  const auto columns =
      detail::group_by_key<typename Matrix::offset_type>(exec, A.entries(), A.columns());

  const auto rows = detail::allocate<Index, Space>(exec, "Keyfold::transpose::rows", nnz);
  Kokkos::deep_copy(exec, rows, Index{0});
  Kokkos::parallel_for("Keyfold::transpose::mark_rows", Kokkos::RangePolicy(exec, 0, A.rows()),
                       detail::MarkRowStarts<Matrix>{A.row_map(), rows});
  detail::running_maximum(exec, "Keyfold::transpose::spread_rows", rows);

  const auto entries = detail::allocate<Index, Space>(exec, "Keyfold::transpose::entries", nnz);
  const auto values =
      detail::allocate<typename Matrix::value_type, Space>(exec, "Keyfold::transpose::values", nnz);
  Kokkos::parallel_for(
      "Keyfold::transpose::gather", Kokkos::RangePolicy(exec, 0, nnz),
      detail::GatherTranspose<Matrix>{columns.origins, rows, A.values(), entries, values});
  return Matrix(A.columns(), A.rows(), columns.starts, entries, values);
}

}  // namespace Keyfold
