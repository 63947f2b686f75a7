#pragma once

#include <Keyfold/interop/PetscError.hpp>

#include <petscmat.h>
#include <petscsf.h>
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <exception>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

// PETSc's error codes and handles, as exceptions and owners.

namespace Keyfold::petsc::detail {

static_assert(PETSC_VERSION_GE(3, 18, 0), "Keyfold needs PETSc 3.18 or later");

using Int = PetscInt;

/// PetscScalar, or a type of the same layout that kernels can use.
using Scalar = std::conditional_t<std::is_same_v<PetscScalar, PetscReal>, PetscReal,
                                  Kokkos::complex<PetscReal>>;

/// The profiling regions among which a product's time is split.
using Region = Kokkos::Profiling::ScopedRegion;
inline constexpr const char* communicating = "Keyfold::petsc::communicate";
inline constexpr const char* multiplying = "Keyfold::petsc::multiply";

inline void check(PetscErrorCode code) {
  if (code == 0) return;
  const char* text = nullptr;
  static_cast<void>(PetscErrorMessage(code, &text, nullptr));
  throw Error(std::string("PETSc failed: ") + (text != nullptr ? text : "unknown error"));
}

struct Destroy {
  void operator()(Mat matrix) const { static_cast<void>(MatDestroy(&matrix)); }
  void operator()(PetscSF forest) const { static_cast<void>(PetscSFDestroy(&forest)); }
  void operator()(PetscContainer box) const { static_cast<void>(PetscContainerDestroy(&box)); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

/// What `create(arguments..., &handle)` makes.
template <class Handle, class Create, class... Arguments>
Owned<Handle> make(Create create, Arguments... arguments) {
  Handle handle = nullptr;
  const PetscErrorCode code = create(arguments..., &handle);
  Owned<Handle> owned(handle);
  check(code);
  return owned;
}

inline PetscObject as_object(auto* handle) {
  return reinterpret_cast<PetscObject>(handle);
}

inline MPI_Comm communicator_of(Mat matrix) {
  if (matrix == nullptr) throw Error("Keyfold::petsc: a matrix is null");
  MPI_Comm comm = MPI_COMM_NULL;
  check(PetscObjectGetComm(as_object(matrix), &comm));
  return comm;
}

/// A star forest from this rank to the items with the global numbers `wanted`. Collective.
inline Owned<PetscSF> forest_to(MPI_Comm comm, PetscLayout layout, std::span<const Int> wanted) {
  auto forest = make<PetscSF>(PetscSFCreate, comm);
  check(PetscSFSetGraphLayout(forest.get(), layout, static_cast<Int>(wanted.size()), nullptr,
                              PETSC_COPY_VALUES, wanted.data()));
  return forest;
}

/// Runs `work`, which does not communicate. If it throws on any rank, all throw Error, so that none
/// is left waiting in the next collective call.
template <class Work>
void on_each_rank(MPI_Comm comm, const Work& work) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  std::string message;
  int first_failed = ranks;
  try {
    work();
  } catch (const std::exception& failure) {
    message = failure.what();
    first_failed = rank;
  }
  const Region region(communicating);
  MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, comm);
  if (first_failed == ranks) return;
  auto length = static_cast<int>(message.size());
  MPI_Bcast(&length, 1, MPI_INT, first_failed, comm);
  message.resize(length);
  MPI_Bcast(message.data(), length, MPI_CHAR, first_failed, comm);
  throw Error("Keyfold::petsc, on rank " + std::to_string(first_failed) + ": " + message);
}

}  // namespace Keyfold::petsc::detail
