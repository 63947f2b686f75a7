# clang-tidy, for the lint command and for the stages of CI that build other files.

source "${BASH_SOURCE[0]%/*}/debian.sh"

# tidy DATABASE [OPTION...]: checks each of the array `files`, with the compile commands in the
# folder DATABASE.
tidy() {
  install_packages clang-tidy-22 libomp-22-dev
  # As C++20, which refuses what nvcc could not compile.
  for_each_file clang-tidy-22 --quiet -p "$1" "${@:2}" --extra-arg={-std=c++20,"$allow_counter"}
}
