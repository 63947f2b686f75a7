# The tests and the tool compile with Clang and libc++. Debian's Kokkos is built on another C++
# library, so only the code for numbers, which needs no Kokkos and differs there, is also run.

source "${BASH_SOURCE[0]%/*}/../dev/compile.sh"

set_up_headers
install_packages clang-19 libc++-19-dev libc++abi-19-dev libomp-19-dev
clang=(clang++-19 -stdlib=libc++ "${warnings[@]}" -Werror "${source_flags[@]}")

files=()
add_tests '_float_'
files+=("$root"/example/tool/{main,Operand,types/integer}.cpp)
enter_empty_folder objects-libcxx
for_each_file "${clang[@]}" -fopenmp -fsyntax-only

"${clang[@]}" "$root/cmake/ci/libcxx/numbers.cpp" -o numbers
./numbers
