# Lets CMake find and link what ./dev has unpacked into .deps/.

get_filename_component(keyfold_deps "${CMAKE_CURRENT_LIST_DIR}/../../.deps" ABSOLUTE)
list(APPEND CMAKE_PREFIX_PATH "${keyfold_deps}/kokkos/usr" "${keyfold_deps}/catch2/usr")

# An unpacked Kokkos needs a newer C library than the system's, so programs start through the
# loader that was unpacked with it.
file(GLOB keyfold_loader "${keyfold_deps}/runtime/usr/lib/*/ld-linux*.so.*")
if(keyfold_loader)
  get_filename_component(keyfold_runtime "${keyfold_loader}" DIRECTORY)
  get_filename_component(keyfold_triplet "${keyfold_runtime}" NAME)
  string(JOIN " " CMAKE_EXE_LINKER_FLAGS_INIT
         "\"-Wl,--dynamic-linker=${keyfold_loader}\""
         "\"-Wl,-rpath,${keyfold_runtime}:${keyfold_deps}/kokkos/usr/lib/${keyfold_triplet}\""
         "-Wl,--disable-new-dtags,--allow-shlib-undefined")
endif()
