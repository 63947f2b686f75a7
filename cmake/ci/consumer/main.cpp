#include <Keyfold.hpp>

#include <Kokkos_Core.hpp>

#include <cstdlib>

/// Squares the matrix (3).
int main() {
  const Kokkos::ScopeGuard kokkos;
  const Kokkos::View<int*, Kokkos::HostSpace> row_map("row_map", 2);
  const Kokkos::View<int*, Kokkos::HostSpace> entries("entries", 1);
  const Kokkos::View<double*, Kokkos::HostSpace> values("values", 1);
  row_map(1) = 1;
  values(0) = 3;
  const Keyfold::CsrMatrix<double, int, Kokkos::HostSpace> A(1, 1, row_map, entries, values);
  const Kokkos::DefaultHostExecutionSpace exec;
  const auto C = Keyfold::spgemm(exec, A, A);
  exec.fence();
  return C.nnz() == 1 && C.values()(0) == 9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
