option(Keyfold_BENCHMARK_VARIANTS
       "Also build the SpGEMM benchmark for float, complex and 64-bit indices" OFF)

find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)

# The peers: each joins the benchmarks where it is found.
if(NOT TARGET keyfold_kokkos_kernels)
  find_package(KokkosKernels QUIET)
endif()
set(kokkos_kernels Kokkos::kokkoskernels)
if(TARGET KokkosKernels::all_libs)  # as built within Trilinos
  set(kokkos_kernels KokkosKernels::all_libs)
endif()
if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit QUIET)
elseif(Kokkos_ENABLE_OPENMP AND NOT Kokkos_ENABLE_HIP)
  # MKL's package file needs C, and must share Kokkos' OpenMP runtime and index width.
  enable_language(C)
  set(MKL_THREADING gnu_thread CACHE STRING "MKL's threading layer")
  set(MKL_INTERFACE lp64 CACHE STRING "MKL's index width")
  find_package(MKL CONFIG QUIET)
  find_package(GraphBLAS CONFIG QUIET)
endif()

function(keyfold_add_peer target peer source library)
  if(TARGET ${library})
    message(STATUS "${target}: with ${library}")
    target_sources(${target} PRIVATE spgemm/contenders/${source})
    target_link_libraries(${target} PRIVATE ${library})
    set_property(SOURCE spgemm/Methods.cpp APPEND PROPERTY COMPILE_DEFINITIONS
                 $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}>:KEYFOLD_HAVE_${peer}>)
  endif()
endfunction()

function(keyfold_add_spgemm_benchmark target value index)
  add_executable(${target}
    spgemm/harness/AllocationCache.cpp
    spgemm/harness/Check.cpp
    spgemm/Main.cpp
    spgemm/harness/Measure.cpp
    spgemm/Methods.cpp
    spgemm/harness/Profile.cpp
    spgemm/harness/Table.cpp
    spgemm/contenders/Example.cpp
    spgemm/contenders/Keyfold.cpp
    spgemm/inputs/Inputs.cpp
    spgemm/inputs/Operands.cpp
    spgemm/inputs/Patterns.cpp)
  target_compile_definitions(${target} PRIVATE
    "KEYFOLD_BENCH_VALUE=${value}" "KEYFOLD_BENCH_INDEX=${index}")
  target_link_libraries(${target} PRIVATE
    Keyfold::keyfold Keyfold::io benchmark::benchmark CLI11::CLI11)
  if(Kokkos_ENABLE_CUDA)
    target_link_options(${target} PRIVATE -Wl,--wrap=cudaMalloc -Wl,--wrap=cudaFree)
  endif()

  keyfold_add_peer(${target} KOKKOS_KERNELS KokkosKernels.cpp ${kokkos_kernels})
  keyfold_add_peer(${target} CUSPARSE Cusparse.cpp CUDA::cusparse)
  keyfold_add_peer(${target} GRAPHBLAS GraphBlas.cpp SuiteSparse::GraphBLAS)
  if(index STREQUAL "int")
    keyfold_add_peer(${target} MKL Mkl.cpp MKL::MKL)
  endif()
endfunction()

keyfold_add_spgemm_benchmark(keyfold-bench-spgemm double int)
if(Keyfold_BENCHMARK_VARIANTS)
  keyfold_add_spgemm_benchmark(keyfold-bench-spgemm-float float int)
  keyfold_add_spgemm_benchmark(keyfold-bench-spgemm-complex Complex int)
  keyfold_add_spgemm_benchmark(keyfold-bench-spgemm-int64 double std::int64_t)
endif()

add_executable(keyfold-bench-accumulator accumulator/Main.cpp)
target_link_libraries(keyfold-bench-accumulator PRIVATE Keyfold::io benchmark::benchmark)
if(TARGET ${kokkos_kernels})
  target_link_libraries(keyfold-bench-accumulator PRIVATE ${kokkos_kernels})
  target_compile_definitions(keyfold-bench-accumulator PRIVATE KEYFOLD_HAVE_KOKKOS_KERNELS)
endif()

add_subdirectory(map)

if(Keyfold_ENABLE_PETSC)
  add_executable(keyfold-bench-petsc interop/PetscScaling.cpp)
  target_link_libraries(keyfold-bench-petsc PRIVATE Keyfold::petsc)
  # It checks its results, here on grids cut in two directions.
  add_test(NAME petsc.benchmark
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 4 ${MPIEXEC_PREFLAGS}
                   $<TARGET_FILE:keyfold-bench-petsc> -weak -scale 0.01 -repeat 1)
endif()
