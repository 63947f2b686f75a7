# The tests on Kokkos and Kokkos Kernels 4.5 with the Serial backend, each public header on its own,
# and the manual's code.
# It also covers the AVX2 paths, where the processor has them, and the plain C++ ones.

source "${BASH_SOURCE[0]%/*}/../dev/setup.sh"
source "${BASH_SOURCE[0]%/*}/../dev/tidy.sh"

set_up_tests
install_packages libbenchmark-dev
once unpack_oldest_kokkos
flags=-Og
! grep -qw avx2 /proc/cpuinfo || flags+=" -mavx2 -mfma"
configure oldest-kokkos "$flags" -DCMAKE_BUILD_TYPE=None -DKeyfold_ENABLE_{TESTS,BENCHMARKS}=ON \
  "-DKokkos_ROOT=$deps/kokkos-oldest/usr" -DKeyfold_REQUIRE_BACKEND=SERIAL \
  "-DKokkosKernels_ROOT=$deps/kokkos-oldest/usr" -DKeyfold_ENABLE_KOKKOS_KERNELS=ON
build oldest-kokkos keyfold-tests keyfold-plain-tests keyfold-headers keyfold-docs
"$builds/oldest-kokkos/unit_tests/keyfold-tests"
"$builds/oldest-kokkos/unit_tests/keyfold-plain-tests"

# The files that only a build with Kokkos Kernels has.
files=("$root"/{unit_tests/interop,perf_tests/spgemm/contenders}/KokkosKernels.cpp
  "$root"/perf_tests/accumulator/Main.cpp)
# In this Kokkos, Serial's concurrency() is static.
tidy "$builds/oldest-kokkos" --checks=-readability-static-accessed-through-instance
