# ./dev check-gpu [cuda|hip [FILE...]]

source "${BASH_SOURCE[0]%/*}/../gpu.sh"

backends=(cuda hip)
if (($# > 0)); then
  [[ $1 == cuda || $1 == hip ]] || die "the backend is cuda or hip, not '$1'"
  backends=("$1")
fi
files=()
for file in "${@:2}"; do files+=("$(realpath -e "$file")"); done
if ((${#files[@]} == 0)); then
  files=("$root"/unit_tests/!(interop)/**/*.cpp "$root"/example/*.cpp "$root"/example/tool/real.cpp)
fi

is_debian || die "check-gpu takes Kokkos' and HIP's headers from Debian's packages, and needs Debian"
set_up_tests
once unpack_newest_kokkos

mkdir -p "$builds/gpu-objects"
cd "$builds/gpu-objects"
for backend in "${backends[@]}"; do
  "set_up_$backend"
  say "compiling ${#files[@]} files for $backend"
  for_each_file "${compiler[@]}" -std=c++20 -c \
    -I "$root/src" -I "$root/unit_tests" '-DKEYFOLD_SHARED_DIR=""' \
    -isystem "$kokkos_headers" -isystem "$deps/catch2/usr/include"
done
