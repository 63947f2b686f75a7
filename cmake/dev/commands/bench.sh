# ./dev bench [ARGUMENT...]

source "${BASH_SOURCE[0]%/*}/../setup.sh"
source "${BASH_SOURCE[0]%/*}/../conda.sh"

install_peers() {
  conda_install "$deps/peers" mkl-devel graphblas
  # These would hide the ones that Kokkos and Keyfold link.
  rm -f "$deps"/peers/lib/lib{gomp,z}.so*
}

set_up_tool
install_packages libbenchmark-dev
if has_micromamba; then
  once install_peers
else
  say "without micromamba, MKL and GraphBLAS take part only if CMake finds them"
fi
configure bench -march=native -DKeyfold_ENABLE_BENCHMARKS=ON \
  "-DMKL_ROOT=$deps/peers" "-DGraphBLAS_ROOT=$deps/peers"
build bench perf_tests/all
# The suite's real matrices, where they are beside the checkout.
[[ ! -d $root/../shared/matrices || $* == *--matrices* ]] ||
  set -- --matrices "$root/../shared/matrices" "$@"
exec "$builds/bench/perf_tests/keyfold-bench-spgemm" "$@"
