# The library compiles for 64-bit Arm. Code is generated, since assembly is only checked then.

source "${BASH_SOURCE[0]%/*}/../dev/compile.sh"
source "${BASH_SOURCE[0]%/*}/../dev/conda.sh"

install_arm_gcc() { conda_install "$deps/arm-gcc" gxx_impl_linux-aarch64; }

set_up_headers
once install_arm_gcc
# Between them: products of each kind of value, files, the accumulator, maps and scans.
files=("$root"/example/{*.cpp,tool/{types/complex,Operand}.cpp}
  "$root"/unit_tests/{support/multipliers/FloatMultipliers,backend/CpuVectors,scan/ScanByKey}.cpp)
enter_empty_folder objects-aarch64
for_each_file "$deps/arm-gcc/bin/aarch64-conda-linux-gnu-g++" -std=c++23 -fopenmp "${warnings[@]}" \
  -Werror "${source_flags[@]}" -c
