# The tests on Kokkos and Kokkos Kernels 4.5 with the Serial backend, each public header on its own,
# and the manual's code.
# It also covers the AVX2 paths, where the processor has them, and the plain C++ ones.

source "${BASH_SOURCE[0]%/*}/../dev/setup.sh"

set_up_tests
once unpack_oldest_kokkos
flags=-Og
! grep -qw avx2 /proc/cpuinfo || flags+=" -mavx2 -mfma"
configure oldest-kokkos "$flags" -DCMAKE_BUILD_TYPE=None -DKeyfold_ENABLE_TESTS=ON \
  "-DKokkos_ROOT=$deps/kokkos-oldest/usr" -DKeyfold_REQUIRE_BACKEND=SERIAL \
  "-DKokkosKernels_ROOT=$deps/kokkos-oldest/usr" -DKeyfold_ENABLE_KOKKOS_KERNELS=ON
build oldest-kokkos keyfold-tests keyfold-plain-tests keyfold-headers keyfold-docs
"$builds/oldest-kokkos/unit_tests/keyfold-tests"
"$builds/oldest-kokkos/unit_tests/keyfold-plain-tests"
