# Programs written for the last release still work: its examples and the code in its manual are
# taken from git, and built by its own CMake files against today's headers.

source "${BASH_SOURCE[0]%/*}/../dev/setup.sh"

released=ba5caff

set_up_tests
install_packages git pkg-config openmpi-bin libpetsc-real-dev
once unpack_oldest_kokkos # the only one with Kokkos Kernels
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git -C "$root" archive "$released" -- ':!src' | tar -x -C "$scratch" ||
  die "this stage needs git's history back to $released"
ln -s "$root/src" "$scratch/src"

root=$scratch builds=$scratch
configure build "" -DCMAKE_BUILD_TYPE=None -DKeyfold_ENABLE_{EXAMPLES,TESTS,KOKKOS_KERNELS,PETSC}=ON \
  -DKokkos{,Kernels}_ROOT="$deps/kokkos-oldest/usr"
examples=("$scratch"/example/*.cpp)
examples=("${examples[@]/#*\//keyfold-example-}")
# Of the tool, one pair of types is enough.
build build keyfold-docs "${examples[@]%.cpp}" keyfold-example-poisson \
  example/CMakeFiles/keyfold-spgemm.dir/tool/{main,real}.cpp.o
ctest --test-dir "$scratch/build/example" -R '^example\.' --output-on-failure --no-tests=error
