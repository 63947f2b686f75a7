#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace Keyfold::detail {

/// A plan's own copy of the patterns of A and B. Whatever the caller then does to the originals,
/// the numeric phase stays in bounds, with no check in its loops.
template <SparseMatrix Matrix>
class OwnedPatterns {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using MemorySpace = typename Matrix::memory_space;

 public:
  template <class ExecutionSpace>
  OwnedPatterns(const ExecutionSpace& exec, const Matrix& A, const Matrix& B)
      : a_(exec, A), b_(pattern_of(A) == pattern_of(B) ? a_ : Copy(exec, B)) {}

  [[nodiscard]] Operands<Index, Offset> operands() const { return {a_.pattern, b_.pattern}; }

  [[nodiscard]] std::size_t bytes() const {
    return a_.bytes() + (a_.pattern == b_.pattern ? 0 : b_.bytes());
  }

 private:
  struct Copy {
    Kokkos::View<Offset*, MemorySpace> row_map;
    Kokkos::View<Index*, MemorySpace> entries;
    Pattern<Index, Offset> pattern;

    template <class ExecutionSpace>
    Copy(const ExecutionSpace& exec, const Matrix& matrix)
        : row_map(allocate<Offset, MemorySpace>(exec, "Keyfold::SpgemmPlan::row_map",
                                                matrix.row_map().size())),
          entries(allocate<Index, MemorySpace>(exec, "Keyfold::SpgemmPlan::entries", matrix.nnz())),
          pattern{matrix.rows(), matrix.columns(), matrix.nnz(), row_map.data(), entries.data()} {
      Kokkos::deep_copy(exec, row_map, matrix.row_map());
      Kokkos::deep_copy(exec, entries, matrix.entries());
    }

    [[nodiscard]] std::size_t bytes() const {
      return (row_map.size() * sizeof(Offset)) + (entries.size() * sizeof(Index));
    }
  };

  Copy a_;
  Copy b_;
};

}  // namespace Keyfold::detail
