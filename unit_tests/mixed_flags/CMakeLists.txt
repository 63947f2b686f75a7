# One program from two files that are compiled for different instruction sets, linked in each order.
# The linker keeps the first copy that it meets of every function that both files have.

add_custom_target(keyfold-mixed-flags)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP)
  return()
endif()

include_directories(..)
link_libraries(Keyfold::keyfold Catch2::Catch2)
foreach(name Baseline Native)
  add_library(keyfold-mixed-${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
endforeach()
target_compile_options(keyfold-mixed-Baseline PRIVATE -march=x86-64)
target_compile_options(keyfold-mixed-Native PRIVATE -march=native)
add_library(keyfold-mixed-main OBJECT EXCLUDE_FROM_ALL ../main.cpp)

foreach(order "Baseline;Native" "Native;Baseline")
  list(GET order 0 first)
  list(GET order 1 second)
  set(program keyfold-mixed-${first}-first)
  add_executable(${program} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:keyfold-mixed-${first}>
                 $<TARGET_OBJECTS:keyfold-mixed-${second}> $<TARGET_OBJECTS:keyfold-mixed-main>)
  add_custom_target(run-${program} COMMAND ${program})
  add_dependencies(keyfold-mixed-flags run-${program})
endforeach()
