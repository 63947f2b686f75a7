# For compilers whose programs cannot be linked or run here, and so need only the headers.

source "${BASH_SOURCE[0]%/*}/setup.sh"

kokkos_headers=$deps/kokkos/usr/include/kokkos
# shellcheck disable=SC2034 # for the caller
source_flags=(-I "$root/src" -I "$root/unit_tests" '-DKEYFOLD_SHARED_DIR=""'
  -isystem "$kokkos_headers" -isystem "$deps/catch2/usr/include" -isystem "$deps/zlib")

set_up_headers() {
  is_debian || die "this check takes Kokkos' headers from Debian's package, and needs Debian"
  set_up_tests
  once unpack_newest_kokkos
  # Compilers from conda-forge do not look in /usr/include.
  mkdir -p "$deps/zlib"
  ln -sf /usr/include/{zlib,zconf}.h "$deps/zlib"
}

# add_tests PATTERN: adds the tests, as CMake batches them, to the array `files`, but for those
# whose paths match PATTERN.
add_tests() {
  install_packages jq
  configure sources "" -DKeyfold_ENABLE_{EXAMPLES,TESTS}=ON
  mapfile -t -O "${#files[@]}" files < <(
    jq -r '.[] | select(.command | contains("keyfold-tests.dir")).file' \
      "$builds/sources/compile_commands.json" | grep -vE "$1"
  )
}

# enter_empty_folder NAME: for the objects.
enter_empty_folder() {
  rm -rf "${builds:?}/$1"
  mkdir -p "$builds/$1"
  cd "$builds/$1" || exit
}
