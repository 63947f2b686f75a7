#pragma once

// The suite's stencil and multigrid inputs, on grids that PETSc cuts into a box for each rank.

#include <Keyfold/interop/detail/petsc/Calls.hpp>

#include <petscdmda.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace Keyfold::bench {

using petsc::detail::check;
using petsc::detail::make;
using Matrix = petsc::detail::Owned<Mat>;

enum class Product : std::uint8_t { square, ap, ra, ptap };

struct Input {
  const char* name;
  Product product;
  PetscInt dimension;
  PetscInt side;  ///< of the grid; for multigrid, of the coarse grid
  DMDAStencilType stencil;
  PetscInt unknowns = 1;
};

inline constexpr std::array inputs{Input{"lap2d", Product::square, 2, 700, DMDA_STENCIL_STAR},
                                   Input{"lap3d", Product::square, 3, 64, DMDA_STENCIL_STAR},
                                   Input{"box27", Product::square, 3, 40, DMDA_STENCIL_BOX},
                                   Input{"elast", Product::square, 3, 20, DMDA_STENCIL_BOX, 3},
                                   Input{"AP", Product::ap, 3, 15, DMDA_STENCIL_BOX},
                                   Input{"RA", Product::ra, 3, 15, DMDA_STENCIL_BOX},
                                   Input{"PtAP", Product::ptap, 3, 15, DMDA_STENCIL_BOX}};

/// Fine points along the side of an aggregate.
inline constexpr PetscInt coarsening = 3;

struct DestroyGrid {
  void operator()(DM grid) const { static_cast<void>(DMDestroy(&grid)); }
};
using Grid = std::unique_ptr<std::remove_pointer_t<DM>, DestroyGrid>;

/// With `coarse`, each rank gets the fine points of its coarse ones.
inline Grid make_grid(const Input& input, PetscInt side, DM coarse = nullptr) {
  DM grid = nullptr;
  check(DMDACreate(PETSC_COMM_WORLD, &grid));
  check(DMSetDimension(grid, input.dimension));
  check(DMDASetSizes(grid, side, side, input.dimension == 3 ? side : 1));
  check(DMDASetDof(grid, input.unknowns));
  check(DMDASetStencilType(grid, input.stencil));
  check(DMDASetStencilWidth(grid, 1));
  if (coarse != nullptr) {
    std::array<PetscInt, 3> ranks{};
    std::array<const PetscInt*, 3> points{};
    check(DMDAGetInfo(coarse, nullptr, nullptr, nullptr, nullptr, ranks.data(), &ranks[1],
                      &ranks[2], nullptr, nullptr, nullptr, nullptr, nullptr, nullptr));
    check(DMDAGetOwnershipRanges(coarse, points.data(), &points[1], &points[2]));
    std::array<std::vector<PetscInt>, 3> fine;
    for (int axis = 0; axis < 3; ++axis) {
      for (int r = 0; r < ranks[axis]; ++r) fine[axis].push_back(coarsening * points[axis][r]);
    }
    check(DMDASetNumProcs(grid, ranks[0], ranks[1], ranks[2]));
    check(DMDASetOwnershipRanges(grid, fine[0].data(), fine[1].data(), fine[2].data()));
  }
  check(DMSetUp(grid));
  return Grid(grid);
}

/// A copy with random values, which keeps none of the product or grid that made `pattern`.
inline Matrix randomised(const Matrix& pattern) {
  Matrix M = make<Mat>(MatDuplicate, pattern.get(), MAT_COPY_VALUES);
  check(MatSetRandom(M.get(), nullptr));
  return M;
}

/// A row for each of this rank's fine points, with a one in the column of its aggregate.
inline Matrix aggregation(DM coarse) {
  PetscInt x = 0;
  PetscInt y = 0;
  PetscInt z = 0;
  check(DMDAGetCorners(coarse, nullptr, nullptr, nullptr, &x, &y, &z));
  constexpr PetscInt c = coarsening;
  Matrix T = make<Mat>(MatCreateAIJ, PETSC_COMM_WORLD, c * c * c * x * y * z, x * y * z,
                       PETSC_DETERMINE, PETSC_DETERMINE, 1, nullptr, 0, nullptr);
  PetscInt row = 0;
  PetscInt first_column = 0;
  check(MatGetOwnershipRange(T.get(), &row, nullptr));
  check(MatGetOwnershipRangeColumn(T.get(), &first_column, nullptr));
  for (PetscInt k = 0; k < c * z; ++k) {
    for (PetscInt j = 0; j < c * y; ++j) {
      for (PetscInt i = 0; i < c * x; ++i) {
        const PetscInt column = first_column + (((k / c * y) + (j / c)) * x) + (i / c);
        check(MatSetValue(T.get(), row++, column, 1, INSERT_VALUES));
      }
    }
  }
  check(MatAssemblyBegin(T.get(), MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(T.get(), MAT_FINAL_ASSEMBLY));
  return T;
}

/// The two factors, on a grid of about `scale` times the input's points.
inline std::pair<Matrix, Matrix> make_factors(const Input& input, double scale) {
  const auto side =
      static_cast<PetscInt>(std::lround(input.side * std::pow(scale, 1.0 / input.dimension)));
  const Grid grid = make_grid(input, side);
  if (input.product == Product::square) {
    const Matrix stencil = make<Mat>(DMCreateMatrix, grid.get());
    return {randomised(stencil), randomised(stencil)};
  }
  Matrix A =
      randomised(make<Mat>(DMCreateMatrix, make_grid(input, coarsening * side, grid.get()).get()));
  Matrix P = randomised(make<Mat>(MatMatMult, A.get(), aggregation(grid.get()).get(),
                                  MAT_INITIAL_MATRIX, PETSC_DEFAULT));
  if (input.product != Product::ra) return {std::move(A), std::move(P)};
  return {make<Mat>(MatTranspose, P.get(), MAT_INITIAL_MATRIX), std::move(A)};
}

}  // namespace Keyfold::bench
