#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace Keyfold {
namespace detail {

/// Kokkos allocates only on an instance that can reach the memory.
template <class MemorySpace, class ExecutionSpace>
auto allocating_instance(const ExecutionSpace& exec) {
  if constexpr (Kokkos::SpaceAccessibility<ExecutionSpace, MemorySpace>::accessible) {
    return exec;
  } else {
    return typename MemorySpace::execution_space();
  }
}

template <class MemorySpace, class ExecutionSpace, class View>
auto copy_array(const ExecutionSpace& exec, const char* label, const View& from) {
  auto to = allocate<typename View::non_const_value_type, MemorySpace>(
      allocating_instance<MemorySpace>(exec), label, from.size());
  Kokkos::deep_copy(exec, to, from);
  return to;
}

}  // namespace detail

/// `A` in `MemorySpace`. A matrix that is there already is returned as it is, sharing its arrays.
///
/// The copies run on `exec`, after the work it holds, and are complete on return.
/// Throws AllocationError.
template <class MemorySpace, class ExecutionSpace, SparseMatrix Matrix>
  requires Kokkos::is_memory_space_v<MemorySpace> && Kokkos::is_execution_space_v<ExecutionSpace>
[[nodiscard]] auto copy_to(const ExecutionSpace& exec, const Matrix& A) {
  using Copy = CsrMatrix<typename Matrix::value_type, typename Matrix::index_type, MemorySpace,
                         typename Matrix::offset_type>;
  Copy copy;
  if constexpr (std::is_same_v<Copy, Matrix>) {
    copy = A;
  } else {
    copy = Copy(A.rows(), A.columns(),
                detail::copy_array<MemorySpace>(exec, "Keyfold::copy_to::row_map", A.row_map()),
                detail::copy_array<MemorySpace>(exec, "Keyfold::copy_to::entries", A.entries()),
                detail::copy_array<MemorySpace>(exec, "Keyfold::copy_to::values", A.values()));
  }
  exec.fence("Keyfold::copy_to::wait");
  return copy;
}

}  // namespace Keyfold
