# Gets what a build needs and the system lacks, and writes .deps/toolchain.cmake.

source "${BASH_SOURCE[0]%/*}/debian.sh"

oldest_kokkos=4.5

# cmake_finds PACKAGE VERSION
cmake_finds() {
  rm -rf "$deps/probe"
  cmake -S "$root/cmake/dev/probe" -B "$deps/probe" -G Ninja "-DPACKAGE=$1" "-DVERSION=$2" \
    &>"$deps/probe.log"
}

# apt_offers PACKAGE VERSION
apt_offers() {
  has_apt || return 1
  update_if_new
  local offered
  offered=$(apt-cache show --no-all-versions "$1" 2>/dev/null | sed -n 's/^Version: //p')
  dpkg --compare-versions "$offered" ge "$2"
}

# The C library that sid's packages need. GCC 16's own libraries are new enough.
unpack_runtime() {
  open_suite trixie
  unpack_packages trixie "$deps/runtime" libc6
}

# unpack_kokkos PACKAGE FOLDER: one of sid's builds of Kokkos, made to work from FOLDER.
unpack_kokkos() {
  local runtime config name
  once unpack_runtime
  open_suite sid
  runtime=$(runtime_of sid "$1" kokkos)
  unpack_packages sid "$2" "$1" "$runtime"
  for config in "$2"/usr/lib/*/cmake/Kokkos; do
    # The package names its headers by their system path, and two empty archives that it omits.
    # shellcheck disable=SC2016 # CMake expands it
    sed -i 's|"/usr/include/kokkos"|"${_IMPORT_PREFIX}/include/kokkos"|' "$config/KokkosTargets.cmake"
    for name in algorithms simd; do echo '!<arch>' >"$config/../../libkokkos$name.a"; done
  done
}

unpack_newest_kokkos() { unpack_kokkos libkokkos-dev "$deps/kokkos"; }

# With the Kokkos Kernels that is built on it.
unpack_oldest_kokkos() {
  local folder=$deps/kokkos-oldest kernels=libtrilinos-kokkos-kernels-dev runtime config
  unpack_kokkos libtrilinos-kokkos-dev "$folder"
  runtime=$(runtime_of sid $kernels kokkos-kernels)
  unpack_packages sid "$folder" $kernels "$runtime"
  install_packages liblapack3
  # Its package files ask for Trilinos' own for BLAS and LAPACK, which only its library calls.
  for config in "$folder"/usr/lib/*/cmake/KokkosKernels; do
    sed -i '/trilinos_external_packages/d; s/;BLAS::all_libs;LAPACK::all_libs//' "$config"/*.cmake
  done
}

unpack_catch2() {
  open_suite bookworm-backports
  unpack_packages bookworm-backports "$deps/catch2" libcatch2-dev
}

# provide PACKAGE VERSION DEBIAN_PACKAGE UNPACK_STEP: takes the first of what CMake finds, what the
# distribution offers, and what a newer Debian does.
provide() {
  if cmake_finds "$1" "$2"; then
    say "using the $1 that CMake finds"
  elif apt_offers "$3" "$2"; then
    install_packages "$3"
  elif is_debian; then
    once "$4"
  else
    die "$1 $2 or later was not found. Get it from Spack, conda-forge or a site module," \
      "add its folder to CMAKE_PREFIX_PATH, and run this again."
  fi
}

provide_kokkos() { provide Kokkos "$oldest_kokkos" libkokkos-dev unpack_newest_kokkos; }

provide_catch2() { provide Catch2 3.3 libcatch2-dev unpack_catch2; }

write_toolchain() {
  # shellcheck disable=SC2016 # CMake expands it
  echo 'include("${CMAKE_CURRENT_LIST_DIR}/../cmake/dev/Toolchain.cmake")' >"$deps/toolchain.cmake"
}

set_up_tool() {
  install_packages ninja-build zlib1g-dev libcli11-dev
  once provide_kokkos
  once write_toolchain
}

set_up_tests() {
  set_up_tool
  install_packages libboost-context-dev
  once provide_catch2
}
