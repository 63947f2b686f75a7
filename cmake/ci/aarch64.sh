# The library compiles for 64-bit Arm. Code is generated, since assembly is only checked then.

source "${BASH_SOURCE[0]%/*}/../dev/compile.sh"

set_up_headers
[[ $(uname -m) == aarch64 ]] || install_packages g++-aarch64-linux-gnu
# Between them: products of each kind of value, files, the accumulator, maps and scans.
files=("$root"/example/{*.cpp,tool/{types/complex,Operand}.cpp}
  "$root"/unit_tests/{support/multipliers/FloatMultipliers,backend/CpuVectors,scan/ScanByKey}.cpp)
enter_empty_folder objects-aarch64
for_each_file aarch64-linux-gnu-g++ -fopenmp "${warnings[@]}" -Werror "${source_flags[@]}" -c
