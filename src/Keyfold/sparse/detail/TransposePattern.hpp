#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/detail/Allocate.hpp>
#include <Keyfold/sparse/detail/CountColumns.hpp>
#include <Keyfold/sparse/detail/GroupByKey.hpp>
#include <Keyfold/sparse/detail/Inspect.hpp>
#include <Keyfold/sparse/detail/Loops.hpp>
#include <Keyfold/sparse/detail/RankColumns.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace Keyfold::detail {

template <class Value>
KOKKOS_FUNCTION Value conjugate_of(const Value& value) {
  return value;
}

template <class Real>
KOKKOS_FUNCTION Kokkos::complex<Real> conjugate_of(const Kokkos::complex<Real>& value) {
  return Kokkos::conj(value);
}

template <class Index>
struct ListRows {
  Index* rows;

  KOKKOS_FUNCTION void operator()(Index row, std::integral auto entry) const { rows[entry] = row; }
};

template <class T, class Offset>
struct Gather {
  const Offset* origins;
  const T* from;
  T* to;
  bool conjugate = false;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const T item = from[origins[i]];
    to[i] = conjugate ? conjugate_of(item) : item;
  }
};

/// Writes an entry of a transpose's pattern, and where it came from.
template <class Index, class Offset>
struct MoveOrigin {
  Index* entries;
  Offset* origins;

  void operator()(Offset place, Index row, Offset entry) const {
    entries[place] = row;
    origins[place] = entry;
  }
};

/// Writes an entry of a transpose.
template <class Index, class Value>
struct MoveValue {
  Index* entries;
  const Value* from;
  Value* to;
  bool conjugate;

  void operator()(std::size_t place, Index row, std::size_t entry) const {
    entries[place] = row;
    to[place] = conjugate ? conjugate_of(from[entry]) : from[entry];
  }
};

/// No transpose of `A` takes more memory than this at any time, its result included.
template <SparseMatrix Matrix>
std::size_t most_transpose_bytes(const Matrix& A) {
  constexpr std::size_t offset = sizeof(typename Matrix::offset_type);
  constexpr std::size_t index = sizeof(typename Matrix::index_type);
  return ((static_cast<std::size_t>(A.columns()) + 256) * offset) +
         (A.nnz() * ((3 * offset) + (2 * index) + sizeof(typename Matrix::value_type)));
}

/// A GPU's way with long columns: a radix sort. Waits for `exec`.
template <class ExecutionSpace, SparseMatrix Matrix>
TransposedPattern<Matrix> sort_by_column(const ExecutionSpace& exec, const Matrix& A) {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;
  const auto columns = group_by_key<Offset>(exec, A.entries(), A.columns());
  const auto rows = allocate<Index, Space>(exec, "Keyfold::transpose::rows", A.nnz());
  const auto entries = allocate<Index, Space>(exec, "Keyfold::transpose::entries", A.nnz());
  for_each_entry(exec, "Keyfold::transpose::list_rows", pattern_of(A),
                 ListRows<Index>{rows.data()});
  Kokkos::parallel_for("Keyfold::transpose::gather_rows", range(exec, A.nnz()),
                       Gather<Index, Offset>{columns.origins.data(), rows.data(), entries.data()});
  exec.fence("Keyfold::transpose::release");
  return {columns.starts, entries, columns.origins};
}

/// Checks `A`, whose name in messages is `subject`, and transposes its pattern. Waits for `exec`.
template <class ExecutionSpace, SparseMatrix Matrix>
TransposedPattern<Matrix> transpose_pattern(const ExecutionSpace& exec, const std::string& subject,
                                            const Matrix& A) {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;
  check_pattern(exec, subject, A);
  if constexpr (is_cpu<ExecutionSpace>) {
    const auto entries = allocate<Index, Space>(exec, "Keyfold::transpose::entries", A.nnz());
    const auto origins = allocate<Offset, Space>(exec, "Keyfold::transpose::origins", A.nnz());
    const MoveOrigin<Index, Offset> move{entries.data(), origins.data()};
    return {move_to_columns(exec, A, move, exec.concurrency()), entries, origins};
  } else {
    const auto ranked = rank_columns(exec, A);
    return ranked ? *ranked : sort_by_column(exec, A);
  }
}

template <class ExecutionSpace, SparseMatrix Matrix>
void transpose_values(const ExecutionSpace& exec, const TransposedPattern<Matrix>& pattern,
                      const Matrix& A, const Matrix& T, bool conjugate) {
  Kokkos::parallel_for(
      "Keyfold::transpose::gather_values", range(exec, A.nnz()),
      Gather<typename Matrix::value_type, typename Matrix::offset_type>{
          pattern.origins.data(), A.values().data(), T.values().data(), conjugate});
}

/// Waits for `exec`.
template <class ExecutionSpace, SparseMatrix Matrix>
Matrix transposed(const ExecutionSpace& exec, const std::string& subject, const Matrix& A,
                  bool conjugate) {
  using Index = typename Matrix::index_type;
  using Value = typename Matrix::value_type;
  using Space = typename Matrix::memory_space;
  const auto values = allocate<Value, Space>(exec, "Keyfold::transpose::values", A.nnz());
  if constexpr (is_cpu<ExecutionSpace>) {
    check_pattern(exec, subject, A);
    const auto entries = allocate<Index, Space>(exec, "Keyfold::transpose::entries", A.nnz());
    const MoveValue<Index, Value> move{entries.data(), A.values().data(), values.data(), conjugate};
    return Matrix(A.columns(), A.rows(), move_to_columns(exec, A, move, exec.concurrency()),
                  entries, values);
  } else {
    const auto pattern = transpose_pattern(exec, subject, A);
    const Matrix T(A.columns(), A.rows(), pattern.row_map, pattern.entries, values);
    transpose_values(exec, pattern, A, T, conjugate);
    exec.fence("Keyfold::transpose::release");
    return T;
  }
}

}  // namespace Keyfold::detail
