#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Footprint.hpp>
#include <Keyfold/interop/detail/petsc/Calls.hpp>
#include <Keyfold/sparse/pattern/Checks.hpp>

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace Keyfold::petsc::detail {

/// A pattern in compressed rows, on the host, in arrays that something else owns.
struct Pattern {
  Int rows = 0;
  Int columns = 0;
  const Int* starts = nullptr;
  const Int* entries = nullptr;

  [[nodiscard]] Int nnz() const { return rows == 0 ? 0 : starts[rows]; }
  [[nodiscard]] Int length(Int row) const { return starts[row + 1] - starts[row]; }
};

inline Int checked_count(std::size_t count) {
  if (!std::in_range<Int>(count)) {
    throw std::overflow_error(std::to_string(count) + " entries on one rank exceed PetscInt; use " +
                              "more ranks, or a PETSc with 64-bit indices");
  }
  return static_cast<Int>(count);
}

/// A pattern that is built row by row.
struct GrowingPattern {
  Int columns = 0;
  std::vector<Int> starts{0};
  std::vector<Int> entries;

  [[nodiscard]] Int rows() const { return static_cast<Int>(starts.size() - 1); }
  void end_row() { starts.push_back(checked_count(entries.size())); }
  [[nodiscard]] Pattern view() const { return {rows(), columns, starts.data(), entries.data()}; }
};

/// One of the two sequential matrices in which PETSc keeps a rank's rows, open for reading.
class Block {
 public:
  /// A null `block` stands for one with no entries.
  Block(Mat block, Int rows) : block_(block), no_entries_(block == nullptr ? rows + 1 : 0) {
    pattern_ = {rows, 0, no_entries_.data(), nullptr};
    if (block == nullptr) return;
    check(MatGetSize(block, nullptr, &pattern_.columns));
    PetscBool done = PETSC_FALSE;
    check(MatGetRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &pattern_.starts,
                      &pattern_.entries, &done));
    if (done == PETSC_FALSE) throw std::invalid_argument("a matrix does not give its pattern");
    check(MatSeqAIJGetArrayRead(block, &values_));
  }

  Block(const Block&) = delete;
  Block(Block&&) = delete;
  Block& operator=(const Block&) = delete;
  Block& operator=(Block&&) = delete;

  ~Block() {
    if (block_ == nullptr) return;
    PetscBool done = PETSC_FALSE;
    static_cast<void>(MatSeqAIJRestoreArrayRead(block_, &values_));
    static_cast<void>(MatRestoreRowIJ(block_, 0, PETSC_FALSE, PETSC_FALSE, &pattern_.rows,
                                      &pattern_.starts, &pattern_.entries, &done));
  }

  [[nodiscard]] const Pattern& pattern() const { return pattern_; }
  [[nodiscard]] const Scalar* values() const { return reinterpret_cast<const Scalar*>(values_); }

 private:
  Mat block_;
  std::vector<Int> no_entries_;
  Pattern pattern_;
  const PetscScalar* values_ = nullptr;
};

/// Where a rank's rows of an assembled AIJ matrix are.
struct Parts {
  Mat matrix;
  Mat inner;            ///< in the columns that this rank owns, counted from first_column
  Mat outer = nullptr;  ///< in the other columns, or null for a sequential matrix
  const Int* outer_columns = nullptr;  ///< the global number of each column of `outer`, ascending
  Int rows = 0;
  Int columns = 0;
  Int all_rows = 0;
  Int all_columns = 0;
  Int first_column = 0;

  Parts(const char* name, Mat whole) : matrix(whole), inner(whole) {
    const auto refuse = [&](const char* why) {
      throw std::invalid_argument(std::string(name) + why);
    };
    if (whole == nullptr) refuse(" is null");
    const auto is = [&](MatType type) {
      PetscBool answer = PETSC_FALSE;
      check(PetscObjectBaseTypeCompare(as_object(whole), type, &answer));
      return answer == PETSC_TRUE;
    };
    if (!is(MATMPIAIJ) && !is(MATSEQAIJ)) refuse(" is not an AIJ matrix; MatConvert makes one");
    PetscBool assembled = PETSC_FALSE;
    MatFactorType factored = MAT_FACTOR_NONE;
    check(MatAssembled(whole, &assembled));
    check(MatGetFactorType(whole, &factored));
    if (assembled == PETSC_FALSE) refuse(" is not assembled");
    if (factored != MAT_FACTOR_NONE) refuse(" is factored");
    if (is(MATMPIAIJ)) check(MatMPIAIJGetSeqAIJ(whole, &inner, &outer, &outer_columns));
    check(MatGetLocalSize(whole, &rows, &columns));
    check(MatGetSize(whole, &all_rows, &all_columns));
    check(MatGetOwnershipRangeColumn(whole, &first_column, nullptr));
  }

  [[nodiscard]] std::string shape() const {
    return std::to_string(all_rows) + " x " + std::to_string(all_columns) + " (here " +
           std::to_string(rows) + " x " + std::to_string(columns) + ")";
  }
};

/// A rank's rows of a matrix, read in place.
struct LocalRows {
  Parts parts;
  Block inner{parts.inner, parts.rows};
  Block outer{parts.outer, parts.rows};

  LocalRows(const char* name, Mat matrix) : parts(name, matrix) {}

  [[nodiscard]] std::span<const Int> outer_columns() const {
    return {parts.outer_columns, static_cast<std::size_t>(outer.pattern().columns)};
  }

  /// The global column of each entry of the outer block.
  [[nodiscard]] std::vector<Int> outer_entries() const {
    const Pattern& pattern = outer.pattern();
    std::vector<Int> columns(pattern.nnz());
    for (Int k = 0; k < pattern.nnz(); ++k) columns[k] = parts.outer_columns[pattern.entries[k]];
    return columns;
  }
};

inline void require_on(MPI_Comm comm, const Parts& parts) {
  int likeness = MPI_UNEQUAL;
  MPI_Comm_compare(comm, communicator_of(parts.matrix), &likeness);
  if (likeness != MPI_IDENT && likeness != MPI_CONGRUENT) {
    throw std::invalid_argument("the matrices are on different communicators");
  }
}

/// Throws if writing the values of `c` would change those of `factor`.
inline void require_apart(const LocalRows& c, const LocalRows& factor) {
  const auto values_of = [](const Block& block) {
    return Keyfold::detail::borrow<Kokkos::HostSpace>(block.values(), block.pattern().nnz());
  };
  for (const Block* written : {&c.inner, &c.outer}) {
    for (const Block* read : {&factor.inner, &factor.outer}) {
      if (Keyfold::detail::share_memory(values_of(*written), values_of(*read))) {
        throw std::invalid_argument("C is a factor, or shares its values with one");
      }
    }
  }
}

/// Throws unless `left` times `right` is defined, and laid out as PETSc's own products require.
inline void require_conforming(const Parts& left, const Parts& right) {
  if (left.all_columns != right.all_rows || left.columns != right.rows) {
    throw std::invalid_argument("the factors are " + left.shape() + " and " + right.shape() +
                                ", but the first needs as many columns as the second has rows");
  }
}

}  // namespace Keyfold::petsc::detail
