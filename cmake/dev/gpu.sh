# Compilers and Kokkos headers for building GPU code with no GPU. Debian's Kokkos ships the headers
# of every backend, so only its generated ones need overriding. No program is linked.

source "${BASH_SOURCE[0]%/*}/compile.sh"
source "${BASH_SOURCE[0]%/*}/conda.sh"

# override_kokkos FOLDER BACKEND SETUP_NAME DEFINITION...: headers that enable Serial and BACKEND.
override_kokkos() {
  mkdir -p "$1"
  {
    grep -v KOKKOS_ENABLE_OPENMP "$kokkos_headers/KokkosCore_config.h"
    printf '#define %s\n' KOKKOS_ENABLE_SERIAL "KOKKOS_ENABLE_$2" "${@:4}"
  } >"$1/KokkosCore_config.h"
  printf '#include <fwd/Kokkos_Fwd_%s.hpp>\n' SERIAL "$2" >"$1/KokkosCore_Config_FwdBackend.hpp"
  printf '#include <decl/Kokkos_Declare_%s.hpp>\n' SERIAL "$2" \
    >"$1/KokkosCore_Config_DeclareBackend.hpp"
  echo "#include <setup/Kokkos_Setup_$3.hpp>" >"$1/KokkosCore_Config_SetupBackend.hpp"
  mkdir -p "$1/desul/atomics"
  echo "#define DESUL_ATOMICS_ENABLE_$2" >"$1/desul/atomics/Config.hpp"
}

hopper=(KOKKOS_ARCH_HOPPER KOKKOS_ARCH_HOPPER90 'KOKKOS_IMPL_ARCH_NVIDIA_GPU 90')

install_nvcc() { conda_install "$deps/nvcc" cuda-nvcc-impl=13.2; }

# The newest GCC that nvcc accepts.
install_nvcc_host() { conda_install "$deps/nvcc-host" gxx=15; }

# Sets the array `compiler` to the command that compiles for an H100.
set_up_cuda() {
  local nvcc
  nvcc=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v nvcc) || {
    once install_nvcc
    nvcc=$deps/nvcc/bin/nvcc
  }
  once install_nvcc_host
  override_kokkos "$deps/kokkos-cuda" CUDA Cuda "${hopper[@]}"
  # Not --expt-relaxed-constexpr, which the Kokkos of many sites goes without.
  compiler=("$nvcc" "-ccbin=$deps/nvcc-host/bin/g++" -x cu -std=c++20 -arch=sm_90 --extended-lambda
    -Werror all-warnings -isystem "$deps/kokkos-cuda")
}

# The same with relocatable device code, and the array `linker` to the command that links that code.
set_up_cuda_rdc() {
  set_up_cuda
  override_kokkos "$deps/kokkos-cuda-rdc" CUDA Cuda "${hopper[@]}" \
    KOKKOS_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE
  echo '#define DESUL_ATOMICS_ENABLE_CUDA_SEPARABLE_COMPILATION' \
    >>"$deps/kokkos-cuda-rdc/desul/atomics/Config.hpp"
  # shellcheck disable=SC2034 # for the caller
  linker=("${compiler[@]:0:2}" -arch=sm_90 -dlink)
  compiler=("${compiler[@]/%kokkos-cuda/kokkos-cuda-rdc}" -rdc=true)
}

install_hip() {
  open_suite sid
  unpack_packages sid "$deps/hip" libamdhip64-dev librocprim-dev
  conda_install "$deps/rocm" --no-deps rocm-device-libs=6.4
}

# Sets the array `compiler` to the command that compiles for an MI300. The pass for the device reads
# the host's code too.
set_up_hip() {
  install_packages clang-22 lld-22 clang-tools-22
  once install_hip
  override_kokkos "$deps/kokkos-hip" HIP HIP KOKKOS_ARCH_AMD_GFX942 'KOKKOS_ARCH_AMD_GPU "gfx942"'
  local bitcode=("$deps"/rocm/**/amdgcn/bitcode)
  # ROCm 6's headers need the wavefront's size, which Clang 22 does not define.
  # shellcheck disable=SC2034 # for the caller
  compiler=(clang++-22 -x hip -std=c++23 --offload-arch=gfx942 --offload-device-only
    -D__AMDGCN_WAVEFRONT_SIZE=64 "--rocm-path=$deps/hip/usr"
    "--rocm-device-lib-path=${bitcode[0]}" -O1 "${warnings[@]}" "$allow_counter" -Werror
    -isystem "$deps/kokkos-hip" -isystem "$deps/hip/usr/include")
}
