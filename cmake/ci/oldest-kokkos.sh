# The tests on Kokkos 4.5 with the Serial backend, and each public header on its own.

source "${BASH_SOURCE[0]%/*}/../dev/setup.sh"

set_up_tests
once unpack_oldest_kokkos
configure oldest-kokkos -Og -DCMAKE_BUILD_TYPE=None -DKeyfold_ENABLE_TESTS=ON \
  "-DKokkos_ROOT=$deps/kokkos-oldest/usr" -DKeyfold_REQUIRE_BACKEND=SERIAL
build oldest-kokkos keyfold-tests keyfold-headers
"$builds/oldest-kokkos/unit_tests/keyfold-tests"
