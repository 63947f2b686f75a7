# Mistakes that must not compile. Each .cpp here holds those of one topic, written as
#
#   #ifdef MISTAKE_SOME_NAME
#   // Error: text that the compiler's message must hold
#   the mistake
#   #endif
#
# Building keyfold-compile-errors compiles each file as it is, and then once for each mistake.

file(GLOB topics CONFIGURE_DEPENDS *.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${topics})
add_compile_options(-O0)
link_libraries(Keyfold::keyfold)

add_library(keyfold-no-mistakes OBJECT EXCLUDE_FROM_ALL ${topics})
add_library(keyfold-mistakes OBJECT EXCLUDE_FROM_ALL)
add_custom_target(keyfold-compile-errors)
add_dependencies(keyfold-compile-errors keyfold-mistakes keyfold-no-mistakes)
set_property(TARGET keyfold-mistakes PROPERTY CXX_COMPILER_LAUNCHER
             "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_SOURCE_DIR}/ExpectError.cmake" --)

# Parsing the headers is nearly all of the work. The GPU compilers cannot keep the result.
if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP)
  target_precompile_headers(keyfold-no-mistakes PRIVATE <Keyfold.hpp>)
  target_precompile_headers(keyfold-mistakes REUSE_FROM keyfold-no-mistakes)
endif()

foreach(topic IN LISTS topics)
  get_filename_component(name "${topic}" NAME_WE)
  file(READ "${topic}" rest)
  while(rest MATCHES "#ifdef (MISTAKE_[A-Z0-9_]+)\n( *// Error: ([^\n]+))?(.*)")
    set(mistake "${CMAKE_MATCH_1}")
    set(text "${CMAKE_MATCH_3}")
    set(rest "${CMAKE_MATCH_4}")
    if(text STREQUAL "")
      message(FATAL_ERROR "${topic}: no '// Error: ' line follows ${mistake}")
    endif()
    set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}/${mistake}.cpp")
    file(CONFIGURE OUTPUT "${source}" @ONLY
         CONTENT "// Error: @text@\n#define @mistake@\n#include \"@topic@\"\n")
    target_sources(keyfold-mistakes PRIVATE "${source}")
    set_property(SOURCE "${source}" PROPERTY OBJECT_DEPENDS "${topic}"
                 "${CMAKE_CURRENT_SOURCE_DIR}/ExpectError.cmake")
  endwhile()
endforeach()
