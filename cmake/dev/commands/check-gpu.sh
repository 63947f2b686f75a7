# ./dev check-gpu [cuda|cuda-rdc|hip [FILE...]]

source "${BASH_SOURCE[0]%/*}/../gpu.sh"

targets=(cuda cuda-rdc hip)
if (($# > 0)); then
  [[ $1 =~ ^(cuda|cuda-rdc|hip)$ ]] || die "the target is cuda, cuda-rdc or hip, not '$1'"
  targets=("$1")
fi
chosen=()
for file in "${@:2}"; do chosen+=("$(realpath -e "$file")"); done

set_up_headers
for target in "${targets[@]}"; do
  files=("${chosen[@]}")
  if ((${#chosen[@]} == 0)); then
    # These compilers are slow, so each takes one file of real products, and the tests' complex ones.
    case $target in
      cuda) files=("$root"/unit_tests/spgemm/team/TeamEngine.cpp) ;;
      cuda-rdc) files=("$root"/example/{triangles,accumulator,voxel_blocks}.cpp) ;;
      hip) files=("$root"/example/spgemm_with_accumulator.cpp) ;;
    esac
    if [[ $target != cuda-rdc ]]; then
      add_tests '_(double|float)_|/main.cpp$'
      files+=("$root"/unit_tests/{accumulator,backend}/Lanes.cpp)
    fi
  fi
  "set_up_${target/-/_}"
  enter_empty_folder "objects-$target"
  say "compiling ${#files[@]} files for $target"
  for_each_file "${compiler[@]}" "${source_flags[@]}" -c
  if [[ $target == cuda-rdc ]]; then
    # Only the link shows whether a function fits the registers of the kernels that call it.
    for object in *.o; do "${linker[@]}" "$object" -o linked; done
  fi
done
