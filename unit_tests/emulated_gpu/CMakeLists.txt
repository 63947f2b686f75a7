# The tests of the GPU's kernels, run on a CPU. This folder comes first on the include path, so its
# Keyfold/backend/gpu/Machine.hpp hides the library's. Lanes are then fibres; see Emulator.hpp.

find_package(Boost CONFIG QUIET COMPONENTS context)
if(NOT TARGET Boost::context)
  message(STATUS "keyfold-lane-tests is left out: it needs Boost.Context")
  return()
endif()

set(products spgemm/Cases.cpp spgemm/Options.cpp spgemm/Properties.cpp spgemm/team/TeamEngine.cpp
             support/multipliers/DoubleMultipliers.cpp support/multipliers/Multipliers.cpp)
set(complex spgemm/Algebra.cpp support/multipliers/ComplexMultipliers.cpp)
set(matrices sparse/Transpose.cpp support/multipliers/FloatMultipliers.cpp)
set(accumulators accumulator/Lanes.cpp accumulator/Together.cpp)
set(tables backend/Lanes.cpp map/Map.cpp scan/Operands.cpp)

add_executable(keyfold-lane-tests Emulator.cpp Listener.cpp ../main.cpp)
foreach(group products complex matrices accumulators tables)
  list(TRANSFORM ${group} PREPEND ../)
  target_sources(keyfold-lane-tests PRIVATE ${${group}})
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(keyfold-lane-tests PROPERTIES UNITY_BUILD_MODE GROUP)
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(keyfold-lane-tests PROPERTIES UNITY_BUILD ON)
endif()
target_include_directories(keyfold-lane-tests BEFORE PRIVATE . ..)
target_link_libraries(keyfold-lane-tests PRIVATE Keyfold::keyfold Catch2::Catch2 Boost::context)
# The time goes on switching fibres, so more optimisation would only slow the build.
target_compile_options(keyfold-lane-tests PRIVATE -Og -UNDEBUG)
set_source_files_properties(Emulator.cpp PROPERTIES COMPILE_OPTIONS -O2)

foreach(width 32 64)
  add_test(NAME lanes.wavefronts-of-${width} COMMAND keyfold-lane-tests --rng-seed ${width})
  set_tests_properties(lanes.wavefronts-of-${width} PROPERTIES
                       ENVIRONMENT "KEYFOLD_WAVEFRONT=${width};KOKKOS_NUM_THREADS=1")
endforeach()

# This test case aborts, so it is hidden from the runs above.
add_test(NAME lanes.shared-key COMMAND sh -c "\"$0\" [shared-key] 2>&1 | grep 'promised distinct keys'"
                                       $<TARGET_FILE:keyfold-lane-tests>)
