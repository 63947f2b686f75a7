# ./dev test petsc: the PETSc component's tests, example and benchmark, on Debian's PETSc.

source "${BASH_SOURCE[0]%/*}/setup.sh"

set_up_tests
install_packages pkg-config openmpi-bin libpetsc-real-dev libpetsc64-real-dev libbenchmark-dev

# Four ranks on whatever cores there are, also in a container that has only root.
export OMP_NUM_THREADS=1 OMP_PROC_BIND=false KOKKOS_DISABLE_WARNINGS=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# set_up_petsc NAME MODULE: a build folder for the PETSc that pkg-config calls MODULE.
set_up_petsc() {
  configure "$1" "-Og -D_GLIBCXX_ASSERTIONS" -DCMAKE_BUILD_TYPE=None "-DKeyfold_PETSC_MODULE=$2" \
    -DKeyfold_ENABLE_{PETSC,TESTS,EXAMPLES,BENCHMARKS}=ON
}

set_up_petsc petsc PETSc
build petsc keyfold-petsc-tests keyfold-example-poisson keyfold-bench-petsc
ctest --test-dir "$builds/petsc" -R '^petsc\.' --output-on-failure --no-tests=error

if pkg-config --exists petsc64; then
  set_up_petsc petsc64 petsc64
  build petsc64 keyfold-petsc-tests
  ctest --test-dir "$builds/petsc64" -R '^petsc\.products' --output-on-failure --no-tests=error
else
  say "64-bit indices are not tested, since pkg-config finds no petsc64"
fi
