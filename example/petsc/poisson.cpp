// Solves a Poisson problem on a square with PCMG, on coarse operators made by Keyfold. Then the
// coefficients change, and the plans refresh those operators for a second solve.

#include <Keyfold/interop/Petsc.hpp>

#include <petscdmda.h>
#include <petscksp.h>
#include <Kokkos_Core.hpp>

#include <array>
#include <vector>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

constexpr int levels = 4;  // the finest is the last
constexpr PetscInt coarsest_side = 9;

/// The five-point Laplacian, with zeros just outside the grid, plus `shift` times the identity.
PetscErrorCode assemble(DM grid, PetscScalar shift, Mat A) {
  DMDALocalInfo own;
  PetscCall(DMDAGetLocalInfo(grid, &own));
  for (PetscInt j = own.ys; j < own.ys + own.ym; ++j) {
    for (PetscInt i = own.xs; i < own.xs + own.xm; ++i) {
      const MatStencil row{0, j, i, 0};
      for (const auto& [di, dj] : {std::array{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
        const MatStencil column{0, j + dj, i + di, 0};
        if (column.i < 0 || column.i >= own.mx || column.j < 0 || column.j >= own.my) continue;
        const PetscScalar value = di == dj ? shift + 4.0 : -1.0;
        PetscCall(MatSetValuesStencil(A, 1, &row, 1, &column, &value, INSERT_VALUES));
      }
    }
  }
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY);
}

/// Solves A·x = A·1, and fails unless x is 1 after few iterations.
PetscErrorCode solve(KSP solver, Mat A) {
  Vec x = nullptr;
  Vec b = nullptr;
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecSet(x, 1));
  PetscCall(MatMult(A, x, b));
  PetscCall(KSPSetOperators(solver, A, A));
  PetscCall(KSPSolve(solver, b, x));

  PetscInt iterations = 0;
  PetscReal error = 0;
  PetscCall(KSPGetIterationNumber(solver, &iterations));
  PetscCall(VecShift(x, -1));
  PetscCall(VecNorm(x, NORM_INFINITY, &error));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%d iterations, error %.1e\n",
                        static_cast<int>(iterations), static_cast<double>(error)));
  PetscCheck(iterations <= 12 && error < 1e-6, PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
             "multigrid did not converge as it should");
  PetscCall(VecDestroy(&x));
  return VecDestroy(&b);
}

PetscErrorCode run() {
  const Exec exec;
  std::array<DM, levels> grids{};
  std::array<Mat, levels> A{};
  std::array<Mat, levels> P{};  // P[l] interpolates from level l - 1
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR,
                         coarsest_side, coarsest_side, PETSC_DECIDE, PETSC_DECIDE, 1, 1, nullptr,
                         nullptr, grids.data()));
  PetscCall(DMSetUp(grids[0]));
  for (int l = 1; l < levels; ++l) {
    PetscCall(DMRefine(grids[l - 1], PETSC_COMM_WORLD, &grids[l]));
    PetscCall(DMCreateInterpolation(grids[l - 1], grids[l], &P[l], nullptr));
  }
  PetscCall(DMCreateMatrix(grids.back(), &A.back()));

  std::vector<Keyfold::petsc::GalerkinPlan<Exec>> plans;  // from the finest level down
  for (int l = levels - 1; l > 0; --l)
    A[l - 1] = plans.emplace_back(exec, A[l], P[l]).make_result(exec);

  KSP solver = nullptr;
  PC multigrid = nullptr;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetType(solver, KSPCG));
  PetscCall(KSPSetTolerances(solver, 1e-9, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPGetPC(solver, &multigrid));
  PetscCall(PCSetType(multigrid, PCMG));
  PetscCall(PCMGSetLevels(multigrid, levels, nullptr));
  for (int l = 0; l < levels; ++l) {
    KSP smoother = nullptr;
    PetscCall(PCMGGetSmoother(multigrid, l, &smoother));
    PetscCall(KSPSetOperators(smoother, A[l], A[l]));
    if (l > 0) PetscCall(PCMGSetInterpolation(multigrid, l, P[l]));
  }
  PetscCall(KSPSetFromOptions(solver));

  for (const double shift : {0.1, 0.0}) {
    PetscCall(assemble(grids.back(), shift, A.back()));
    for (int l = levels - 1; l > 0; --l) plans[levels - 1 - l].numeric(exec, A[l], P[l], A[l - 1]);
    PetscCall(solve(solver, A.back()));
  }

  for (int l = 0; l < levels; ++l) {
    PetscCall(MatDestroy(&A[l]));
    PetscCall(MatDestroy(&P[l]));
    PetscCall(DMDestroy(&grids[l]));
  }
  return KSPDestroy(&solver);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    PetscCall(run());
  }
  return PetscFinalize();
}
