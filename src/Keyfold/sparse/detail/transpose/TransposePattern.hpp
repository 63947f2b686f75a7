#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/core/sort/GroupByKey.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/detail/NewArrays.hpp>
#include <Keyfold/sparse/detail/transpose/AtomicTranspose.hpp>
#include <Keyfold/sparse/detail/transpose/CountingTranspose.hpp>
#include <Keyfold/sparse/pattern/Inspect.hpp>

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

/// Writes an entry of a transpose.
template <class Index, class Value>
struct MoveValue {
  Index* entries;
  const Value* from;
  Value* to;
  bool conjugate;

  KOKKOS_FUNCTION void operator()(std::size_t place, Index row, std::size_t entry) const {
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
         (A.nnz() * ((4 * offset) + (3 * index) + sizeof(typename Matrix::value_type)));
}

template <class Index, class Offset, class Move>
struct MoveSorted {
  Pattern<Index, Offset> a;
  const Offset* origins;
  Move move;

  KOKKOS_FUNCTION void operator()(std::int64_t place) const {
    move(static_cast<Offset>(place), row_of(a, origins[place]), origins[place]);
  }
};

/// Checks `A`, whose name in messages is `subject`, calls `move(place, row, entry)` for each entry
/// with its place in the transpose, waits, and returns the transpose's row map.
template <class ExecutionSpace, SparseMatrix Matrix, class Move>
auto move_transposed(const ExecutionSpace& exec, const std::string& subject, const Matrix& A,
                     const Move& move) {
  using Offset = typename Matrix::offset_type;
  if constexpr (is_cpu<ExecutionSpace>) {
    check_pattern(exec, subject, A);
    return transpose_by_counting(exec, A, move, exec.concurrency());
  } else {
    if (auto row_map = transpose_by_atomics(exec, subject, A, move); row_map.size() > 0) {
      return row_map;
    }
    const auto columns = group_by_key<Offset>(exec, A.entries(), A.columns());
    Kokkos::parallel_for("Keyfold::transpose::move_sorted", range(exec, A.nnz()),
                         MoveSorted<typename Matrix::index_type, Offset, Move>{
                             pattern_of(A), columns.origins.data(), move});
    exec.fence("Keyfold::transpose::release");
    return columns.starts;
  }
}

template <class ExecutionSpace, SparseMatrix Matrix>
Matrix transposed(const ExecutionSpace& exec, const std::string& subject, const Matrix& A,
                  bool conjugate) {
  using Index = typename Matrix::index_type;
  using Value = typename Matrix::value_type;
  const auto [entries, values] = NewArrays<Matrix>(exec, "Keyfold::transpose", A.nnz());
  const MoveValue<Index, Value> move{entries.data(), A.values().data(), values.data(), conjugate};
  return Matrix(A.columns(), A.rows(), move_transposed(exec, subject, A, move), entries, values);
}

}  // namespace Keyfold::detail
