# keyfold-spgemm from the outside.

# tool_test(NAME STATUS PATTERN [ARGUMENT...])
function(tool_test name status pattern)
  add_test(NAME tool.${name}
           COMMAND "${CMAKE_COMMAND}" "-DTOOL=$<TARGET_FILE:keyfold-spgemm>" "-DARGUMENTS=${ARGN}"
                   "-DSTATUS=${status}" "-DPATTERN=${pattern}" -P Expect.cmake
           WORKING_DIRECTORY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
endfunction()

tool_test(built_in 0 "rows: 90000.columns: 90000.nnz: 1164004.products: 2239208.*first_ms.*reuse_ms")
tool_test(transpose_a 0 "rows: 3.columns: 3.nnz: 5.products: 5.norm: 1.029563014098700e.01"
          two_by_three.mtx --transpose-a --repeat 3)
tool_test(transpose_b 0 "integer general.2 2 2.1 1 5.2 2 9"
          two_by_three.mtx --transpose-b -o /dev/stdout)
tool_test(complex_by_real 0 "complex general.2 3 3.1 2 3 -3.2 1 1 1.2 3 2 2"
          hermitian.mtx two_by_three.mtx -o /dev/stdout)
tool_test(complex_norm 0 "norm: 5.29150262212918" hermitian.mtx two_by_three.mtx)
tool_test(huge_norm 0 "norm: 1.41421356237309[0-9]e.300" huge.mtx)
tool_test(tiny_norm 0 "norm: 1.41421356237309[0-9]e-300" tiny.mtx)
tool_test(wide 0 "2 5000000000 1.2 4999999999 21" two_by_three.mtx wide.mtx -o /dev/stdout)
tool_test(wide_transpose 1 "wide.mtx: the rows of its transpose" wide.mtx --transpose-b)
tool_test(shapes 1 "^keyfold-spgemm: .*3.*2" two_by_three.mtx)
tool_test(missing_file 1 "absent.mtx: cannot open it: No such file" absent.mtx)
tool_test(bad_option 2 "--repeat" --repeat 0)
tool_test(help 0 "--transpose-a" --help)
tool_test(version 0 "^keyfold-spgemm ${Keyfold_VERSION}" --version)

foreach(name standard_output descriptors two_pipes large_integers)
  add_test(NAME tool.${name} COMMAND bash "${CMAKE_CURRENT_LIST_DIR}/files.sh"
                                     $<TARGET_FILE:keyfold-spgemm> ${name})
endforeach()
