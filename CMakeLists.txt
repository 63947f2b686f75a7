cmake_minimum_required(VERSION 4.4)
project(
  Keyfold
  VERSION 0.1.0
  DESCRIPTION "A hashmap accumulator and a sparse matrix product for Kokkos"
  LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  # Kokkos' nvcc_wrapper knows neither GNU dialects nor modules.
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  enable_testing()
endif()

set(Keyfold_OLDEST_KOKKOS 4.5)
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos ${Keyfold_OLDEST_KOKKOS} REQUIRED)
endif()

# What the presets ask of Kokkos, so that the wrong install is not taken without a word.
set(Keyfold_REQUIRE_BACKEND "" CACHE STRING "A backend that Kokkos must have: OPENMP, CUDA, HIP")
if(Keyfold_REQUIRE_BACKEND)
  kokkos_check(DEVICES ${Keyfold_REQUIRE_BACKEND})
endif()

# nvcc knows no standard after C++20, and no GCC after 15. The sources keep to what it can compile.
if(NOT Kokkos_ENABLE_CUDA)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "Keyfold needs GCC 16, and this is GCC ${CMAKE_CXX_COMPILER_VERSION}")
  endif()
  # Before 4.7, Kokkos' mdspan clashes with that of C++23.
  if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CXX_STANDARD
     AND Kokkos_VERSION VERSION_GREATER_EQUAL 4.7)
    set(CMAKE_CXX_STANDARD 23)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/Options.cmake)

add_library(keyfold INTERFACE)
add_library(Keyfold::keyfold ALIAS keyfold)
target_compile_features(keyfold INTERFACE cxx_std_20)
target_include_directories(keyfold INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>")
target_link_libraries(keyfold INTERFACE Kokkos::kokkos)

# Declares Keyfold::NAME, which links the core and the libraries that follow.
function(keyfold_add_component name)
  add_library(keyfold_${name} INTERFACE)
  add_library(Keyfold::${name} ALIAS keyfold_${name})
  set_target_properties(keyfold_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(keyfold_${name} INTERFACE Keyfold::keyfold ${ARGN})
endfunction()

if(Keyfold_ENABLE_IO)
  find_package(ZLIB 1.2.9 REQUIRED)
  keyfold_add_component(io ZLIB::ZLIB)
endif()

if(Keyfold_ENABLE_KOKKOS_KERNELS)
  if(NOT TARGET Kokkos::kokkoskernels)
    find_package(KokkosKernels REQUIRED)
  endif()
  # The second name is that of a Kokkos Kernels built within Trilinos.
  keyfold_add_component(kokkos_kernels $<TARGET_NAME_IF_EXISTS:Kokkos::kokkoskernels>
                        $<TARGET_NAME_IF_EXISTS:KokkosKernels::all_libs>)
endif()

if(Keyfold_ENABLE_PETSC)
  list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
  find_package(KeyfoldPETSc REQUIRED)
  keyfold_add_component(petsc KeyfoldPETSc::PETSc)
endif()

if(Keyfold_ENABLE_EXAMPLES)
  add_subdirectory(example)
endif()
if(Keyfold_ENABLE_TESTS)
  add_subdirectory(unit_tests)
endif()
if(Keyfold_ENABLE_BENCHMARKS)
  add_subdirectory(perf_tests)
endif()
if(Keyfold_ENABLE_INSTALL)
  include(cmake/Install.cmake)
endif()
