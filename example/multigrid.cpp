// Builds the coarse operators of a multigrid hierarchy, changes the fine one's values, as a Newton
// step would, and refreshes the others.

#include "Rows.hpp"

#include <Keyfold/spgemm/Galerkin.hpp>

#include <Kokkos_Core.hpp>

#include <iostream>
#include <vector>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Matrix = Keyfold::CsrMatrix<double>;

/// Diffusion on a square grid, plus `shift` on the diagonal.
Matrix diffusion(int side, double shift) {
  return from_rows<double>(side * side, side * side, [=](int point, auto add) {
    if (point >= side) add(point - side, -1);
    if (point % side > 0) add(point - 1, -1);
    add(point, 4 + shift);
    if (point % side < side - 1) add(point + 1, -1);
    if (point < side * (side - 1)) add(point + side, -1);
  });
}

/// Joins the points of each two-by-two block.
Matrix aggregation(int side) {
  return from_rows<double>(side * side, side * side / 4, [=](int point, auto add) {
    add((point / side / 2 * side / 2) + (point % side / 2), 1);
  });
}

struct Level {
  Matrix P;
  Keyfold::GalerkinPlan<Exec, Matrix> plan;
  Matrix A;
};

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  constexpr int side = 256;

  Matrix fine = diffusion(side, 0);
  std::vector<Level> levels;
  for (int points = side; points > 8; points /= 2) {
    const Matrix P = aggregation(points);
    Keyfold::GalerkinPlan plan(exec, levels.empty() ? fine : levels.back().A, P);
    const Matrix A = plan.make_result(exec);
    levels.push_back({P, std::move(plan), A});
  }

  // Aggregation keeps the sum of the entries, which checks each level.
  bool right = true;
  for (const double shift : {0.0, 0.5}) {
    fine = diffusion(side, shift);
    const Matrix* above = &fine;
    for (const Level& level : levels) {
      level.plan.numeric(exec, *above, level.P, level.A);
      above = &level.A;
      std::cout << "shift " << shift << ": " << level.A.rows() << " rows, " << level.A.nnz()
                << " entries, sum " << sum_of_entries(level.A) << '\n';
      right = right && sum_of_entries(level.A) == sum_of_entries(fine);
    }
  }
  return right ? 0 : 1;
}
