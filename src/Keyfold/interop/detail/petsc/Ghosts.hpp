#pragma once

#include <Keyfold/interop/detail/petsc/LocalRows.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace Keyfold::petsc::detail {

/// The rows of B on other ranks that this rank's rows of A refer to. Each comes as two pieces, one
/// from each of its owner's blocks, so that PETSc's star forests can read those blocks in place.
class Ghosts {
 public:
  /// The pieces from one kind of block: a row for each outer column of A, in global columns.
  struct Pieces {
    GrowingPattern pattern;
    Owned<PetscSF> forest;
  };

  /// Collective.
  Ghosts(const LocalRows& a, const LocalRows& b) {
    const Region region(communicating);
    MPI_Comm comm = communicator_of(a.parts.matrix);

    PetscLayout layout = nullptr;
    check(MatGetLayouts(b.parts.matrix, &layout, nullptr));
    const auto rows = forest_to(comm, layout, a.outer_columns());
    std::vector<Int> outer_entries;
    on_each_rank(comm, [&] { outer_entries = b.outer_entries(); });
    fetch_pattern(inner_, comm, rows.get(), b.inner.pattern(), b.inner.pattern().entries);
    fetch_pattern(outer_, comm, rows.get(), b.outer.pattern(), outer_entries.data());

    // An inner block counts its columns from its rank's first.
    const Int* first_columns = nullptr;
    check(MatGetOwnershipRangesColumn(b.parts.matrix, &first_columns));
    const PetscSFNode* origins = origins_of(inner_.forest.get());
    for (std::size_t k = 0; k < inner_.pattern.entries.size(); ++k) {
      inner_.pattern.entries[k] += first_columns[origins[k].rank];
    }
    check(PetscSFGetRootRanks(rows.get(), &neighbours_, nullptr, nullptr, nullptr, nullptr));
  }

  [[nodiscard]] std::array<Pattern, 2> patterns() const {
    return {inner_.pattern.view(), outer_.pattern.view()};
  }

  [[nodiscard]] std::size_t nnz() const {
    return inner_.pattern.entries.size() + outer_.pattern.entries.size();
  }

  [[nodiscard]] int neighbours() const { return static_cast<int>(neighbours_); }

  /// Fetches the values of the inner pieces and then of the outer ones, and calls `meanwhile`,
  /// which must not throw. Collective.
  template <class Meanwhile>
  void fetch_values(const LocalRows& b, Scalar* values, const Meanwhile& meanwhile) const {
    const auto both = [&](auto step) {
      const Region region(communicating);
      check(step(inner_.forest.get(), MPIU_SCALAR, b.inner.values(), values, MPI_REPLACE));
      check(step(outer_.forest.get(), MPIU_SCALAR, b.outer.values(),
                 values + inner_.pattern.entries.size(), MPI_REPLACE));
    };
    both(PetscSFBcastBegin);
    meanwhile();
    both(PetscSFBcastEnd);
  }

 private:
  static const PetscSFNode* origins_of(PetscSF forest) {
    const PetscSFNode* origins = nullptr;
    check(PetscSFGetGraph(forest, nullptr, nullptr, nullptr, &origins));
    return origins;
  }

  static void fetch(PetscSF forest, const Int* from, Int* to) {
    check(PetscSFBcastBegin(forest, MPIU_INT, from, to, MPI_REPLACE));
    check(PetscSFBcastEnd(forest, MPIU_INT, from, to, MPI_REPLACE));
  }

  /// `columns` has an item for each entry of `block`.
  static void fetch_pattern(Pieces& pieces, MPI_Comm comm, PetscSF rows, const Pattern& block,
                            const Int* columns) {
    Int count = 0;
    check(PetscSFGetGraph(rows, nullptr, &count, nullptr, nullptr));
    std::vector<Int> begins;
    std::vector<Int> ends;
    on_each_rank(comm, [&] { begins = ends = std::vector<Int>(count); });
    fetch(rows, block.starts, begins.data());
    fetch(rows, block.starts + 1, ends.data());

    pieces.forest = make<PetscSF>(PetscSFCreate, comm);
    on_each_rank(comm, [&] {
      const PetscSFNode* owners = origins_of(rows);
      auto& starts = pieces.pattern.starts;
      for (Int row = 0; row < count; ++row) {
        starts.push_back(
            checked_count(static_cast<std::size_t>(starts.back()) + (ends[row] - begins[row])));
      }
      pieces.pattern.entries.resize(starts.back());
      // Not a vector, on which nvcc 13 crashes for this unnamed struct.
      const auto origins = std::make_unique<PetscSFNode[]>(starts.back());
      for (Int row = 0; row < count; ++row) {
        for (Int k = starts[row]; k < starts[row + 1]; ++k)
          origins[k] = {owners[row].rank, k - starts[row] + begins[row]};
      }
      check(PetscSFSetGraph(pieces.forest.get(), block.nnz(), starts.back(), nullptr,
                            PETSC_COPY_VALUES, origins.get(), PETSC_COPY_VALUES));
    });
    fetch(pieces.forest.get(), columns, pieces.pattern.entries.data());
  }

  Pieces inner_;
  Pieces outer_;
#if PETSC_VERSION_GE(3, 22, 0)
  PetscMPIInt neighbours_ = 0;
#else
  Int neighbours_ = 0;
#endif
};

}  // namespace Keyfold::petsc::detail
