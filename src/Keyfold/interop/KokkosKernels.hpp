#pragma once

#include <Keyfold/core/Footprint.hpp>
#include <Keyfold/interop/KokkosKernelsHandle.hpp>
#include <Keyfold/interop/KokkosKernelsMatrix.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

/// Kokkos Kernels' SpGEMM calls, with its argument lists. docs/kokkos-kernels.md is the guide.
namespace Keyfold::kk {

/// A Kokkos::View of any type, rank and layout.
template <class T>
concept AnyView = Kokkos::is_view_v<T>;

namespace detail {

template <HandleType Handle>
auto& state_of(Handle& handle) {
  if (handle.get_spgemm_handle() == nullptr) {
    throw std::invalid_argument("Keyfold::kk: call create_spgemm_handle first");
  }
  return *handle.get_spgemm_handle();
}

/// A matrix that is `rows` by `columns` once it is transposed, if it is to be.
template <SparseMatrix Matrix, class Ordinal, class RowMap, class Entries, class... Values>
Matrix operand(Ordinal rows, Ordinal columns, bool transpose, const RowMap& row_map,
               const Entries& entries, const Values&... values) {
  if (transpose) std::swap(rows, columns);
  if constexpr (sizeof...(Values) == 0) {
    return Matrix(Keyfold::detail::WithoutValues{}, rows, columns, row_map, entries);
  } else {
    return Matrix(rows, columns, row_map, entries, operand_values<Matrix>(values)...);
  }
}

inline void check_size(const char* name, std::size_t given, std::size_t needed) {
  if (given != needed) {
    throw std::invalid_argument(std::string("Keyfold::kk: ") + name + " has " +
                                std::to_string(given) + " items, but C needs " +
                                std::to_string(needed));
  }
}

/// The state of `handle`, for a numeric call with these flags.
template <HandleType Handle>
auto& ready_state_of(Handle& handle, bool transpose_a, bool transpose_b) {
  auto& state = state_of(handle);
  state.check_ready(transpose_a, transpose_b);
  return state;
}

/// The m x k result of a numeric call.
template <SparseMatrix Matrix, class State>
Matrix result(const State& state, typename Matrix::index_type m, typename Matrix::index_type k,
              const typename Matrix::row_map_type& row_map,
              const typename Matrix::writable_entries_type& entries,
              const typename Matrix::values_type& values) {
  check_size("entriesC", entries.size(), state.get_c_nnz());
  check_size("valuesC", values.size(), state.get_c_nnz());
  return Matrix(m, k, row_map, entries, values);
}

}  // namespace detail

// The View form. op(A) is m x n, and op(B) is n x k.

/// Plans the product of op(A), which is m × n, and op(B), which is n × k, and writes C's row map.
/// The handle's `get_spgemm_handle()->get_c_nnz()` then says how many entries to allocate.
template <HandleType Handle, AnyView RowMap>
void spgemm_symbolic(Handle* handle, typename Handle::nnz_lno_t m, typename Handle::nnz_lno_t n,
                     typename Handle::nnz_lno_t k, const typename Handle::row_map_type& row_map_a,
                     const typename Handle::entries_type& entries_a, bool transpose_a,
                     const typename Handle::row_map_type& row_map_b,
                     const typename Handle::entries_type& entries_b, bool transpose_b,
                     const RowMap& row_map_c, bool /*compute_row_map*/ = false) {
  using Matrix = typename Handle::matrix_type;
  auto& state = detail::state_of(*handle);
  if (Keyfold::detail::share_memory(row_map_c, row_map_a) ||
      Keyfold::detail::share_memory(row_map_c, row_map_b)) {
    throw std::invalid_argument(
        "Keyfold::kk: C's row map overlaps A's or B's, and a result cannot be formed in place");
  }
  const auto& plan =
      state.symbolic(detail::operand<Matrix>(m, n, transpose_a, row_map_a, entries_a), transpose_a,
                     detail::operand<Matrix>(n, k, transpose_b, row_map_b, entries_b), transpose_b);
  if (m > 0 || row_map_c.size() > 0) {
    detail::check_size("row_mapC", row_map_c.size(), plan.row_map().size());
    Kokkos::deep_copy(state.exec(), row_map_c, plan.row_map());
  }
}

/// Writes C's sorted columns and its values, after spgemm_symbolic with the same flags. It checks
/// the patterns, which waits, and throws PatternError if the product no longer has C's row map.
template <HandleType Handle>
void spgemm_numeric(Handle* handle, typename Handle::nnz_lno_t m, typename Handle::nnz_lno_t n,
                    typename Handle::nnz_lno_t k, const typename Handle::row_map_type& row_map_a,
                    const typename Handle::entries_type& entries_a,
                    const typename Handle::values_type& values_a, bool transpose_a,
                    const typename Handle::row_map_type& row_map_b,
                    const typename Handle::entries_type& entries_b,
                    const typename Handle::values_type& values_b, bool transpose_b,
                    const typename Handle::row_map_type& row_map_c,
                    const typename Handle::matrix_type::writable_entries_type& entries_c,
                    const typename Handle::matrix_type::values_type& values_c) {
  using Matrix = typename Handle::matrix_type;
  auto& state = detail::ready_state_of(*handle, transpose_a, transpose_b);
  state.numeric(detail::operand<Matrix>(m, n, transpose_a, row_map_a, entries_a, values_a),
                detail::operand<Matrix>(n, k, transpose_b, row_map_b, entries_b, values_b),
                detail::result<Matrix>(state, m, k, row_map_c, entries_c, values_c));
}

/// The calls that Kokkos Kernels has in its namespace of this name. Keyfold::kk has them all too.
namespace Experimental {

/// C = (I − ωD⁻¹A)·B. It takes spgemm_numeric's arguments, then ω, and D⁻¹ as one column.
template <HandleType Handle, AnyView Diagonal>
void spgemm_jacobi(Handle* handle, typename Handle::nnz_lno_t m, typename Handle::nnz_lno_t n,
                   typename Handle::nnz_lno_t k, const typename Handle::row_map_type& row_map_a,
                   const typename Handle::entries_type& entries_a,
                   const typename Handle::values_type& values_a, bool transpose_a,
                   const typename Handle::row_map_type& row_map_b,
                   const typename Handle::entries_type& entries_b,
                   const typename Handle::values_type& values_b, bool transpose_b,
                   const typename Handle::row_map_type& row_map_c,
                   const typename Handle::matrix_type::writable_entries_type& entries_c,
                   const typename Handle::matrix_type::values_type& values_c,
                   Coefficient<typename Handle::nnz_scalar_t> omega, const Diagonal& dinv) {
  if (dinv.size() != dinv.extent(0) || (dinv.size() > 1 && dinv.stride(0) != 1)) {
    throw std::invalid_argument("Keyfold::kk: dinv must be one contiguous column");
  }
  using Matrix = typename Handle::matrix_type;
  auto& state = detail::ready_state_of(*handle, transpose_a, transpose_b);
  state.jacobi(detail::operand<Matrix>(m, n, transpose_a, row_map_a, entries_a, values_a),
               detail::operand<Matrix>(n, k, transpose_b, row_map_b, entries_b, values_b), omega,
               typename Handle::values_type(dinv.data(), dinv.size()),
               detail::result<Matrix>(state, m, k, row_map_c, entries_c, values_c));
}

using kk::spgemm_numeric;
using kk::spgemm_symbolic;

}  // namespace Experimental

using Experimental::spgemm_jacobi;

// The matrix form.

/// Gives C its pattern, columns included, and room for its values.
template <HandleType Handle, CrsMatrixType CrsA, CrsMatrixType CrsB, CrsMatrixType Crs>
void spgemm_symbolic(Handle& handle, const CrsA& A, bool transpose_a, const CrsB& B,
                     bool transpose_b, Crs& C) {
  auto& state = detail::state_of(handle);
  const auto& plan = state.symbolic(from_crs(A), transpose_a, from_crs(B), transpose_b);
  C = to_crs<Crs>(state.exec(), plan.make_result(state.exec()));
}

/// Sets the values of the C that spgemm_symbolic made, and its columns if they have changed. It
/// checks the patterns, which waits, and throws PatternError if the product no longer has C's row
/// map.
template <HandleType Handle, CrsMatrixType CrsA, CrsMatrixType CrsB, CrsMatrixType Crs>
void spgemm_numeric(Handle& handle, const CrsA& A, bool transpose_a, const CrsB& B,
                    bool transpose_b, const Crs& C) {
  auto& state = detail::ready_state_of(handle, transpose_a, transpose_b);
  state.numeric(from_crs(A), from_crs(B),
                detail::result<CsrMatrixFor<Crs>>(state, C.numRows(), C.numCols(), C.graph.row_map,
                                                  C.graph.entries, C.values));
}

/// One product, with no handle, on the default instance. Keyfold finds out whether the inputs are
/// sorted, and always sorts C.
template <CrsMatrixType Crs, CrsMatrixType CrsA, CrsMatrixType CrsB>
[[nodiscard]] Crs spgemm(const CrsA& A, bool transpose_a, const CrsB& B, bool transpose_b,
                         bool /*input_sorted*/ = false, bool /*result_sorted*/ = true) {
  const typename Crs::execution_space exec;
  return to_crs<Crs>(exec, Keyfold::spgemm(exec, from_crs(A), from_crs(B),
                                           {.op_a = transpose_if(transpose_a),
                                            .op_b = transpose_if(transpose_b)}));
}

/// One product, with no handle. The algorithm is ignored, since Keyfold picks its own.
template <CrsMatrixType Crs, CrsMatrixType CrsA, CrsMatrixType CrsB>
[[nodiscard]] Crs spgemm(SPGEMMAlgorithm /*algorithm*/, const CrsA& A, bool transpose_a,
                         const CrsB& B, bool transpose_b, bool /*input_sorted*/ = false,
                         bool /*result_sorted*/ = true) {
  return kk::spgemm<Crs>(A, transpose_a, B, transpose_b);
}

}  // namespace Keyfold::kk
