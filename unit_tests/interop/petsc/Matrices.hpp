#pragma once

#include "support/Random.hpp"
#include "support/Reference.hpp"

#include <Keyfold/interop/detail/petsc/Calls.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace Keyfold::test {

using petsc::detail::check;
using petsc::detail::make;
using Matrix = petsc::detail::Owned<Mat>;

inline int rank() {
  return PetscGlobalRank;
}
inline int ranks() {
  return PetscGlobalSize;
}

/// This rank's part of `count`, of a split that may be uneven and leave ranks with nothing. All
/// ranks draw the same numbers.
inline PetscInt share_of(Random& random, std::int64_t count) {
  std::vector<std::int64_t> cuts{0, count};
  for (int r = 1; r < ranks(); ++r) {
    cuts.push_back(random.one_in(4) ? cuts[random.below(r + 1)] : random.below(count + 1));
  }
  std::ranges::sort(cuts);
  return static_cast<PetscInt>(cuts[rank() + 1] - cuts[rank()]);
}

inline void assemble(Mat matrix) {
  check(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
}

/// `listing`, with the given numbers of rows and columns on this rank.
inline Matrix distribute(const Listing& listing, PetscInt rows, PetscInt columns,
                         MatType type = MATAIJ) {
  auto matrix = make<Mat>(MatCreate, PETSC_COMM_WORLD);
  Mat M = matrix.get();
  check(MatSetSizes(M, rows, columns, static_cast<PetscInt>(listing.rows),
                    static_cast<PetscInt>(listing.columns)));
  check(MatSetType(M, type));
  check(MatSetUp(M));
  check(MatSetOption(M, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscInt first = 0;
  PetscInt last = 0;
  check(MatGetOwnershipRange(M, &first, &last));
  for (const auto& [row, column, value] : listing.entries) {
    if (row < first || row >= last) continue;
    check(MatSetValue(M, static_cast<PetscInt>(row), static_cast<PetscInt>(column), value,
                      ADD_VALUES));
  }
  assemble(M);
  return matrix;
}

/// This rank's layout and entries, stored zeros included.
struct Contents {
  std::vector<PetscInt> indices;
  std::vector<PetscScalar> values;

  explicit Contents(Mat M) : indices(4) {
    check(MatGetOwnershipRange(M, indices.data(), &indices[1]));
    check(MatGetOwnershipRangeColumn(M, &indices[2], &indices[3]));
    for (PetscInt row = indices[0]; row < indices[1]; ++row) {
      PetscInt count = 0;
      const PetscInt* columns = nullptr;
      const PetscScalar* row_values = nullptr;
      check(MatGetRow(M, row, &count, &columns, &row_values));
      indices.push_back(count);
      indices.insert(indices.end(), columns, columns + count);
      values.insert(values.end(), row_values, row_values + count);
      check(MatRestoreRow(M, row, &count, &columns, &row_values));
    }
  }

  bool operator==(const Contents&) const = default;
};

}  // namespace Keyfold::test
