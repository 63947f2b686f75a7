# ./dev check-gpu [cuda|hip [FILE...]]

source "${BASH_SOURCE[0]%/*}/../gpu.sh"

backends=(cuda hip)
if (($# > 0)); then
  [[ $1 == cuda || $1 == hip ]] || die "the backend is cuda or hip, not '$1'"
  backends=("$1")
fi
files=()
for file in "${@:2}"; do files+=("$(realpath -e "$file")"); done

is_debian || die "check-gpu takes Kokkos' and HIP's headers from Debian's packages, and needs Debian"
set_up_tests
once unpack_newest_kokkos

if ((${#files[@]} == 0)); then
  # The tests as CMake batches them, the small examples, and the tool for one type.
  install_packages jq
  configure gpu-sources "" -DKeyfold_ENABLE_{EXAMPLES,TESTS}=ON
  mapfile -t files < <(jq -r '.[] | select(.command | contains("keyfold-tests.dir")).file' \
    "$builds/gpu-sources/compile_commands.json")
  files+=("$root"/example/*.cpp "$root"/example/tool/real.cpp)
fi

mkdir -p "$builds/gpu-objects"
cd "$builds/gpu-objects"
for backend in "${backends[@]}"; do
  "set_up_$backend"
  say "compiling ${#files[@]} files for $backend"
  for_each_file "${compiler[@]}" -std=c++20 -c \
    -I "$root/src" -I "$root/unit_tests" '-DKEYFOLD_SHARED_DIR=""' \
    -isystem "$kokkos_headers" -isystem "$deps/catch2/usr/include"
done
