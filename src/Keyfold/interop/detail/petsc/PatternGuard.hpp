#pragma once

#include <Keyfold/interop/detail/petsc/Share.hpp>

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace Keyfold::petsc::detail {

/// Names one matrix for as long as its pattern stays the same.
struct Stamp {
  PetscObjectId id = 0;
  PetscObjectState state = 0;
  /// PETSc can swap a matrix's storage, and its state with it, under the same id.
  std::array<PetscObjectId, 2> blocks{};
  std::array<Int, 2> nnz;

  explicit Stamp(const Share& share)
      : nnz{share.inner.pattern().nnz(), share.outer.pattern().nnz()} {
    const Parts& parts = share.parts;
    check(PetscObjectGetId(as_object(parts.matrix), &id));
    check(MatGetNonzeroState(parts.matrix, &state));
    check(PetscObjectGetId(as_object(parts.inner), &blocks.front()));
    if (parts.outer != nullptr) check(PetscObjectGetId(as_object(parts.outer), &blocks.back()));
  }

  bool operator==(const Stamp&) const = default;
};

/// Recognises the pattern that a plan was made for: at once in the matrix that it saw last, and by
/// a hash in any other.
class PatternGuard {
 public:
  explicit PatternGuard(const Share& share) : stamp_(share), digest_(digest_of(share)) {}

  void require(const char* name, const Share& share) {
    const Stamp stamp(share);
    if (stamp != stamp_ && digest_of(share) != digest_) {
      throw std::invalid_argument(std::string(name) + " does not have the planned pattern");
    }
    stamp_ = stamp;
  }

 private:
  using Digest = std::array<std::size_t, 6>;

  static std::size_t hash(const Int* items, std::size_t count) {
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(items), count * sizeof(Int)});
  }

  static Digest digest_of(const Share& share) {
    const Parts& parts = share.parts;
    const Pattern& inner = share.inner.pattern();
    const Pattern& outer = share.outer.pattern();
    const std::array layout{parts.rows, parts.columns, parts.all_rows, parts.all_columns,
                            parts.first_column};
    return {hash(layout.data(), layout.size()), hash(inner.starts, inner.rows),
            hash(inner.entries, inner.nnz()),   hash(outer.starts, outer.rows),
            hash(outer.entries, outer.nnz()),   hash(parts.outer_columns, outer.columns)};
  }

  Stamp stamp_;
  Digest digest_;
};

}  // namespace Keyfold::petsc::detail
