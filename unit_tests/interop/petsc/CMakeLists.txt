# A program of its own, since it runs under mpiexec.
add_executable(keyfold-petsc-tests Products.cpp)
target_include_directories(keyfold-petsc-tests PRIVATE ../..)
target_link_libraries(keyfold-petsc-tests PRIVATE Keyfold::petsc Catch2::Catch2)

foreach(ranks RANGE 1 4)
  add_test(NAME petsc.products.${ranks}
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                   $<TARGET_FILE:keyfold-petsc-tests> ${MPIEXEC_POSTFLAGS})
  # A rank that waits for ever is one of the faults on trial.
  set_tests_properties(petsc.products.${ranks} PROPERTIES TIMEOUT 300)
endforeach()
