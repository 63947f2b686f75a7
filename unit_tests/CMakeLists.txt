find_package(Catch2 3.3 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(keyfold-tests ${sources})
target_include_directories(keyfold-tests PRIVATE .)
target_compile_definitions(keyfold-tests PRIVATE "KEYFOLD_SHARED_DIR=\"${Keyfold_SHARED_DIR}\"")
target_link_libraries(keyfold-tests PRIVATE Keyfold::io Catch2::Catch2)
add_test(NAME keyfold-tests COMMAND keyfold-tests)

# Each public header compiles alone.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/src"
     "${PROJECT_SOURCE_DIR}/src/*.hpp" "${PROJECT_SOURCE_DIR}/src/Keyfold/*/*.hpp")
add_library(keyfold-headers OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(keyfold-headers PRIVATE Keyfold::io)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT "headers/${header}.cpp" CONTENT "#include <${header}>\n")
  target_sources(keyfold-headers PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp")
endforeach()
