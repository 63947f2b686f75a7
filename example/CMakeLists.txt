# Part of Keyfold's build, and also a project of its own that uses an installed Keyfold.
cmake_minimum_required(VERSION 3.22...3.31)
project(KeyfoldExamples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  find_package(Keyfold 0.1 REQUIRED OPTIONAL_COMPONENTS io petsc)
  find_package(CLI11 QUIET)
else()
  find_package(CLI11 REQUIRED)
endif()
enable_testing()

file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS examples)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(keyfold-example-${name} "${source}")
  target_link_libraries(keyfold-example-${name} PRIVATE Keyfold::keyfold)
  add_test(NAME example.${name} COMMAND keyfold-example-${name})
endforeach()

if(TARGET Keyfold::petsc)
  add_executable(keyfold-example-poisson petsc/poisson.cpp)
  target_link_libraries(keyfold-example-poisson PRIVATE Keyfold::petsc)
  add_test(NAME petsc.example COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
                                      ${MPIEXEC_PREFLAGS} $<TARGET_FILE:keyfold-example-poisson>)
endif()

if(TARGET Keyfold::io AND CLI11_FOUND)
  add_executable(keyfold-spgemm tool/main.cpp tool/Options.cpp tool/real.cpp tool/real_wide.cpp
                                tool/complex.cpp tool/complex_wide.cpp)
  set_source_files_properties(tool/Options.cpp PROPERTIES
                              COMPILE_DEFINITIONS "KEYFOLD_VERSION=\"${Keyfold_VERSION}\"")
  target_link_libraries(keyfold-spgemm PRIVATE Keyfold::io CLI11::CLI11)
  include(tool/tests/Tests.cmake)
else()
  message(STATUS "keyfold-spgemm is left out: it needs zlib and CLI11")
endif()
