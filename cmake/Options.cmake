# The optional parts. Each is on by default where its packages are found; one that the user turns
# on needs them.

function(keyfold_option name description)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "DEFAULT" "NEEDS")
  if(NOT DEFINED ${name} AND arg_DEFAULT)
    foreach(requirement IN LISTS arg_NEEDS)
      separate_arguments(request UNIX_COMMAND "${requirement}")
      list(GET request 0 package)
      find_package(${request} QUIET)
      if(NOT ${package}_FOUND)
        message(STATUS "${name} is off, since ${requirement} was not found")
        set(arg_DEFAULT OFF)
      endif()
    endforeach()
  endif()
  option(${name} "${description}" ${arg_DEFAULT})
endfunction()

keyfold_option(Keyfold_ENABLE_IO "Provide Keyfold::io, for Matrix Market files"
               DEFAULT ON NEEDS ZLIB)

option(Keyfold_ENABLE_KOKKOS_KERNELS "Provide Keyfold::kokkos_kernels, the drop-in calls" OFF)
option(Keyfold_ENABLE_PETSC "Provide Keyfold::petsc, for products across MPI ranks" OFF)

set(develop OFF)
if(PROJECT_IS_TOP_LEVEL AND Keyfold_ENABLE_IO)
  set(develop ON)
endif()
keyfold_option(Keyfold_ENABLE_EXAMPLES "Build the examples and keyfold-spgemm"
               DEFAULT ${develop} NEEDS CLI11)
keyfold_option(Keyfold_ENABLE_TESTS "Build the tests" DEFAULT ${develop} NEEDS "Catch2 3.3")
option(Keyfold_ENABLE_BENCHMARKS "Build the benchmarks" OFF)
option(Keyfold_ENABLE_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
set(Keyfold_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared"
    CACHE PATH "The folder that holds matrices/ and matrix-market/, for the tests")

foreach(part EXAMPLES TESTS BENCHMARKS)
  if(Keyfold_ENABLE_${part} AND NOT Keyfold_ENABLE_IO)
    message(FATAL_ERROR "Keyfold_ENABLE_${part} needs zlib and Keyfold_ENABLE_IO=ON")
  endif()
endforeach()
