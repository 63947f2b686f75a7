#pragma once

#include <Keyfold/core/Arguments.hpp>
#include <Keyfold/interop/detail/petsc/LocalRows.hpp>
#include <Keyfold/sparse/pattern/Fingerprint.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace Keyfold::petsc::detail {

/// Names one matrix for as long as PETSc knows of no change to its pattern.
struct Stamp {
  PetscObjectId id = 0;
  PetscObjectState state = 0;
  /// PETSc can swap a matrix's storage, and its state with it, under the same id.
  std::array<PetscObjectId, 2> blocks{};
  std::array<Int, 2> nnz;

  explicit Stamp(const LocalRows& local)
      : nnz{local.inner.pattern().nnz(), local.outer.pattern().nnz()} {
    const Parts& parts = local.parts;
    check(PetscObjectGetId(as_object(parts.matrix), &id));
    check(MatGetNonzeroState(parts.matrix, &state));
    check(PetscObjectGetId(as_object(parts.inner), &blocks.front()));
    if (parts.outer != nullptr) check(PetscObjectGetId(as_object(parts.outer), &blocks.back()));
  }

  bool operator==(const Stamp&) const = default;
};

/// The layout of a rank's rows, and a fingerprint of their pattern.
struct Digest {
  std::array<Int, 8> sizes;
  std::array<std::uint64_t, 3> fingerprints{};

  template <class Exec>
  Digest(const Exec& exec, const LocalRows& local)
      : sizes{local.parts.rows,
              local.parts.columns,
              local.parts.all_rows,
              local.parts.all_columns,
              local.parts.first_column,
              local.inner.pattern().nnz(),
              local.outer.pattern().nnz(),
              local.outer.pattern().columns} {
    using Arrays = Keyfold::detail::Pattern<Int, Int>;
    const auto arrays_of = [](const Pattern& block) {
      return block.nnz() == 0
                 ? Arrays{}
                 : Arrays{block.rows, block.columns, block.nnz(), block.starts, block.entries};
    };
    const Arrays outer_columns{0, 0, local.outer.pattern().columns, nullptr,
                               local.parts.outer_columns};
    const Kokkos::Array<Arrays, Keyfold::detail::Fingerprints::most> all{
        arrays_of(local.inner.pattern()), arrays_of(local.outer.pattern()), outer_columns,
        Arrays{}};
    const auto found = Keyfold::detail::fingerprints_of(on_host(exec), all);
    std::copy_n(std::begin(found.of), fingerprints.size(), fingerprints.begin());
  }

  bool operator==(const Digest&) const = default;

 private:
  template <class Exec>
  static auto on_host(const Exec& exec) {
    if constexpr (Keyfold::detail::is_cpu<Exec>) {
      return exec;
    } else {
      return Kokkos::DefaultHostExecutionSpace{};
    }
  }
};

/// Recognises the pattern that a plan was made for.
class PatternGuard {
 public:
  template <class Exec>
  PatternGuard(const Exec& exec, const LocalRows& local) : stamp_(local), digest_(exec, local) {}

  /// A stamp misses a change to arrays that the caller has lent to PETSc. So it spares the reading
  /// of the pattern only if the caller has promised the same `structure`.
  template <class Exec>
  void require(const Exec& exec, const char* name, const LocalRows& local, MatStructure structure) {
    const Stamp stamp(local);
    if (structure == SAME_NONZERO_PATTERN && stamp == stamp_) return;
    if (Digest(exec, local) != digest_) {
      throw std::invalid_argument(std::string(name) + " does not have the planned pattern");
    }
    stamp_ = stamp;
  }

  [[nodiscard]] bool admits_the_same_as(const PatternGuard& other) const {
    return digest_ == other.digest_;
  }

 private:
  Stamp stamp_;
  Digest digest_;
};

}  // namespace Keyfold::petsc::detail
