# The tests and the tool compile with Clang and libc++. Debian's Kokkos is built on another C++
# library, so only the code for numbers, which needs no Kokkos and differs there, is also run.

source "${BASH_SOURCE[0]%/*}/../dev/compile.sh"

set_up_headers
install_packages clang-22 libc++-22-dev libc++abi-22-dev libomp-22-dev
clang=(clang++-22 -std=c++23 -stdlib=libc++ "${warnings[@]}" "$allow_counter" -Werror "${source_flags[@]}")

files=()
add_tests '_float_'
files+=("$root"/example/tool/{main,Operand,types/integer}.cpp)
enter_empty_folder objects-libcxx
for_each_file "${clang[@]}" -fopenmp -fsyntax-only

# Debian 12's shared libc++ is older than these headers.
"${clang[@]}" -static-libstdc++ "$root/cmake/ci/libcxx/numbers.cpp" -o numbers
./numbers
