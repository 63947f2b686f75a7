# clang-tidy. From version 22 on it skips system headers, which with Kokkos is most of its work.

source "${BASH_SOURCE[0]%/*}/debian.sh"

# tidy DATABASE [OPTION...]: checks each of the array `files`, with the compile commands in the
# folder DATABASE.
tidy() {
  # The OpenMP header of version 22 cannot be installed beside that of the compiler. Catch2
  # uses __COUNTER__, which version 22 takes for an extension.
  install_packages clang-tidy-22 libomp-19-dev
  for_each_file clang-tidy-22 --quiet -p "$1" "${@:2}" --extra-arg=-Wno-c2y-extensions \
    --extra-arg=-idirafter/usr/lib/llvm-19/lib/clang/19/include
}
