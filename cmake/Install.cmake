# The headers, the relocatable CMake package, and the archive that CPack makes of them.

include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/Keyfold")

install(DIRECTORY src/ TYPE INCLUDE)
install(DIRECTORY docs example DESTINATION "${CMAKE_INSTALL_DOCDIR}")

install(TARGETS keyfold EXPORT KeyfoldTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT KeyfoldTargets NAMESPACE Keyfold:: DESTINATION "${package_dir}")
# A file to each component, so that only those who ask for it need its dependency.
foreach(component io kokkos_kernels petsc)
  if(TARGET keyfold_${component})
    install(TARGETS keyfold_${component} EXPORT Keyfold_${component})
    install(EXPORT Keyfold_${component} NAMESPACE Keyfold:: DESTINATION "${package_dir}")
  endif()
endforeach()

install(FILES cmake/FindKeyfoldPETSc.cmake DESTINATION "${package_dir}")

foreach(program keyfold-spgemm keyfold-bench-spgemm keyfold-bench-accumulator keyfold-bench-map
                keyfold-bench-petsc)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program})
  endif()
endforeach()

configure_package_config_file(cmake/KeyfoldConfig.cmake.in KeyfoldConfig.cmake
                              INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(KeyfoldConfigVersion.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/KeyfoldConfig.cmake"
              "${PROJECT_BINARY_DIR}/KeyfoldConfigVersion.cmake" DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/\\.deps/" "${PROJECT_SOURCE_DIR}/build[^/]*/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
