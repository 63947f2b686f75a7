# Finds PETSc through pkg-config, and MPI, as the target KeyfoldPETSc::PETSc. The search covers
# CMAKE_PREFIX_PATH, PKG_CONFIG_PATH, and PETSC_DIR and PETSC_ARCH from the environment.

set(Keyfold_PETSC_MODULE PETSc CACHE STRING "PETSc's name in pkg-config, such as Debian's petsc64")

function(keyfold_find_petsc)
  if(DEFINED ENV{PETSC_DIR})
    list(PREPEND CMAKE_PREFIX_PATH "$ENV{PETSC_DIR}/$ENV{PETSC_ARCH}")
  endif()
  pkg_check_modules(KeyfoldPETScModule QUIET IMPORTED_TARGET "${Keyfold_PETSC_MODULE}>=3.18")
endfunction()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  keyfold_find_petsc()
endif()
if(NOT TARGET MPI::MPI_CXX)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's obsolete C++ bindings")
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(TARGET MPI::MPI_CXX)
  set(KeyfoldPETSc_MPI ON)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(KeyfoldPETSc
  REQUIRED_VARS KeyfoldPETScModule_FOUND KeyfoldPETSc_MPI
  REASON_FAILURE_MESSAGE "Keyfold needs pkg-config, PETSc 3.18 or later, and PETSc's MPI")

if(KeyfoldPETSc_FOUND AND NOT TARGET KeyfoldPETSc::PETSc)
  add_library(KeyfoldPETSc::PETSc INTERFACE IMPORTED)
  target_link_libraries(KeyfoldPETSc::PETSc INTERFACE PkgConfig::KeyfoldPETScModule MPI::MPI_CXX)
endif()
