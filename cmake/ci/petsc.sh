# The PETSc component: its tests, and clang-tidy on the files that only its build compiles.

source "${BASH_SOURCE[0]%/*}/../dev/setup.sh"

"$root/dev" test petsc
install_packages clang-tidy-19 libomp-19-dev
files=("$root"/{unit_tests/interop/petsc,example/petsc,perf_tests/interop}/*.cpp)
for_each_file clang-tidy-19 --quiet -p "$builds/petsc"
