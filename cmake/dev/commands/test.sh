# ./dev test [petsc | [lanes] FILTER...]

source "${BASH_SOURCE[0]%/*}/../setup.sh"

[[ $* != petsc ]] || exec bash "$root/cmake/dev/petsc.sh"

set_up_tests
configure native -march=native -DKeyfold_ENABLE_EXAMPLES=ON -DKeyfold_ENABLE_TESTS=ON
if [[ ${1:-} == lanes ]]; then
  build native keyfold-lane-tests
  exec "$builds/native/unit_tests/emulated_gpu/keyfold-lane-tests" "${@:2}"
fi
build native keyfold-tests
# Not through CTest, which would hide what was skipped.
"$builds/native/unit_tests/keyfold-tests" "$@"
if (($# == 0)); then
  build native all keyfold-compile-errors keyfold-mixed-flags
  ctest --test-dir "$builds/native" --exclude-regex '^keyfold-tests$' --output-on-failure \
    --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --no-tests=error
fi
