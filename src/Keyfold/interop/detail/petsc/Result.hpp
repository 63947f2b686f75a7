#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/interop/detail/petsc/LocalRows.hpp>
#include <Keyfold/interop/detail/petsc/Placement.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>
#include <string>

// Hands a product to PETSc in the very arrays in which it was computed.

namespace Keyfold::petsc::detail {

template <class T>
using HostArray = Kokkos::View<T*, Kokkos::HostSpace>;

template <class T>
HostArray<T> host_array(std::size_t count) {
  return Keyfold::detail::allocate<T, Kokkos::HostSpace>(Kokkos::DefaultHostExecutionSpace{},
                                                         "Keyfold::petsc::result", count);
}

struct BlockArrays {
  HostArray<Int> starts;
  HostArray<Int> entries;
  HostArray<Scalar> values;

  static BlockArrays of(std::size_t rows, std::size_t nnz) {
    return {host_array<Int>(rows + 1), host_array<Int>(nnz), host_array<Scalar>(nnz)};
  }

  [[nodiscard]] PetscScalar* scalars() const {
    return reinterpret_cast<PetscScalar*>(values.data());
  }
};

/// A rank's rows of a matrix. The outer block has global columns.
struct ResultArrays {
  BlockArrays inner;
  BlockArrays outer;
};

/// The arrays of C, with its pattern written. They take over the `entries` and `values` of a core
/// that has its own, if those need not grow.
inline ResultArrays arrays_for(const Placement& placement, const Pattern& core,
                               const HostArray<Int>& entries = {},
                               const HostArray<Scalar>& values = {}) {
  const bool fits = std::ssize(entries) == placement.inner_nnz();
  ResultArrays arrays{BlockArrays::of(core.rows, fits ? 0 : placement.inner_nnz()),
                      BlockArrays::of(core.rows, placement.outer_nnz())};
  auto& [inner, outer] = arrays;
  if (fits) inner = {inner.starts, entries, values};
  placement.write_rows(core, inner.starts.data(), outer.starts.data(), outer.entries.data());
  placement.write_entries(core.entries, inner.entries.data());
  return arrays;
}

/// Makes `block` free `arrays` when it is destroyed.
inline void entrust(Mat block, const BlockArrays& arrays) {
  const auto box = make<PetscContainer>(PetscContainerCreate, PETSC_COMM_SELF);
  static constexpr auto release = [](void* held) {
    const std::unique_ptr<BlockArrays> owned(static_cast<BlockArrays*>(held));
    return static_cast<PetscErrorCode>(0);
  };
#if PETSC_VERSION_GE(3, 23, 0)
  // It passes the address of the pointer, in a type that varies between releases.
  check(PetscContainerSetCtxDestroy(
      box.get(), [](auto address) { return release(*static_cast<void**>(address)); }));
#else
  check(PetscContainerSetUserDestroy(box.get(), release));
#endif
  check(PetscContainerSetPointer(box.get(), std::make_unique<BlockArrays>(arrays).release()));
  check(PetscObjectCompose(as_object(block), "Keyfold::arrays", as_object(box.get())));
}

/// How the rows or the columns of a matrix are split.
struct Axis {
  Int local;
  Int global;
  Int block = 1;
};

inline Axis row_axis(const Parts& parts) {
  Axis axis{parts.rows, parts.all_rows};
  check(MatGetBlockSizes(parts.matrix, &axis.block, nullptr));
  return axis;
}

inline Axis column_axis(const Parts& parts) {
  Axis axis{parts.columns, parts.all_columns};
  check(MatGetBlockSizes(parts.matrix, nullptr, &axis.block));
  return axis;
}

inline std::string type_of(Mat matrix) {
  MatType type = nullptr;
  check(MatGetType(matrix, &type));
  return type;
}

struct ResultLayout {
  MPI_Comm comm;
  std::string type;  ///< AIJ, or a type derived from it
  Axis rows;
  Axis columns;

  /// Of a plain AIJ matrix on the host, on the communicator of `like`.
  ResultLayout(const Parts& like, const Axis& down, const Axis& across)
      : comm(communicator_of(like.matrix)),
        type(like.outer == nullptr ? MATSEQAIJ : MATMPIAIJ),
        rows(down),
        columns(across) {}

  /// Of A·B, with the type of `model`.
  ResultLayout(const Parts& a, const Parts& b, Mat model)
      : comm(communicator_of(a.matrix)),
        type(type_of(model)),
        rows(row_axis(a)),
        columns(column_axis(b)) {}
};

/// Collective.
inline Owned<Mat> make_matrix(const ResultLayout& layout, const ResultArrays& arrays) {
  const auto& [inner, outer] = arrays;
  Owned<Mat> C = layout.type.starts_with(MATSEQAIJ)
                     ? make<Mat>(MatCreateSeqAIJWithArrays, layout.comm, layout.rows.local,
                                 layout.columns.local, inner.starts.data(), inner.entries.data(),
                                 inner.scalars())
                     : make<Mat>(MatCreateMPIAIJWithSplitArrays, layout.comm, layout.rows.local,
                                 layout.columns.local, layout.rows.global, layout.columns.global,
                                 inner.starts.data(), inner.entries.data(), inner.scalars(),
                                 outer.starts.data(), outer.entries.data(), outer.scalars());
  on_each_rank(layout.comm, [&] {
    const Parts parts("C", C.get());
    entrust(parts.inner, arrays.inner);
    if (parts.outer != nullptr) entrust(parts.outer, arrays.outer);
  });
  check(MatSetBlockSizes(C.get(), layout.rows.block, layout.columns.block));
  // PETSc converts an assembled matrix to a derived type in place, and keeps its arrays on the
  // host.
  check(MatSetType(C.get(), layout.type.c_str()));
  return C;
}

/// Calls `write(inner, outer)` on the values of C's blocks, and tells PETSc that they changed.
/// Collective.
template <class Write>
void overwrite(Mat C, const Write& write) {
  const Parts parts("C", C);
  PetscScalar* inner = nullptr;
  PetscScalar* outer = nullptr;
  check(MatSeqAIJGetArrayWrite(parts.inner, &inner));
  if (parts.outer != nullptr) check(MatSeqAIJGetArrayWrite(parts.outer, &outer));
  write(reinterpret_cast<Scalar*>(inner), reinterpret_cast<Scalar*>(outer));
  check(MatSeqAIJRestoreArrayWrite(parts.inner, &inner));
  if (parts.outer != nullptr) check(MatSeqAIJRestoreArrayWrite(parts.outer, &outer));
  const Region region(communicating);
  check(MatAssemblyBegin(C, MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(C, MAT_FINAL_ASSEMBLY));
}

}  // namespace Keyfold::petsc::detail
