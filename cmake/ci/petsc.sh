# The PETSc component: its tests, and clang-tidy on the files that only its build compiles.

source "${BASH_SOURCE[0]%/*}/../dev/tidy.sh"

"$root/dev" test petsc
files=("$root"/{unit_tests/interop/petsc,example/petsc,perf_tests/interop}/*.cpp)
tidy "$builds/petsc"
