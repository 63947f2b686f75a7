// Counts a graph's triangles. With L the lower half of its adjacency matrix, L·L counts the paths
// i > k > j, and the mask L keeps those whose ends are joined too.

#include "Rows.hpp"

#include <Keyfold/spgemm/Spgemm.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iostream>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int vertices = 100'000;
  constexpr int reach = 10;  // each vertex is joined to this many before it
  const auto L = from_rows<int>(vertices, vertices, [](int vertex, auto add) {
    for (int other = std::max(vertex - reach, 0); other < vertex; ++other) add(other, 1);
  });

  const auto paths = Keyfold::spgemm<Keyfold::PlusPair>(Kokkos::DefaultExecutionSpace{}, L, L,
                                                        Keyfold::only_in(L));
  const int triangles = sum_of_entries(paths);
  std::cout << "triangles: " << triangles << '\n';

  // A vertex makes one with every two of those before it.
  const int pairs = reach * (reach - 1) / 2;
  return triangles == ((vertices - reach) * pairs) + (pairs * (reach - 2) / 3) ? 0 : 1;
}
