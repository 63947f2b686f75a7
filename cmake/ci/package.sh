# Keyfold as others get it: from a CPack archive unpacked elsewhere, and from a git repository.

source "${BASH_SOURCE[0]%/*}/../dev/setup.sh"

set_up_tool
install_packages git
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# downstream SOURCE FOLDER [CMAKE_OPTION...]: configures a project that uses Keyfold. It is not
# optimised, and only a part is built, since only the wiring is on trial.
downstream() {
  cmake -S "$1" -B "$2" -G Ninja --toolchain "$deps/toolchain.cmake" -Wno-unused-cli \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_DISABLE_FIND_PACKAGE_{Catch2,benchmark}=ON "${@:3}"
}

configure native -march=native -DKeyfold_ENABLE_EXAMPLES=ON
build native all

options=$(grep -o 'Keyfold_ENABLE_[A-Z_]*' "$root"/cmake/spack_repo/**/package.py)
for option in $options; do
  grep -q "^$option:BOOL=" "$builds/native/CMakeCache.txt" ||
    die "the Spack recipe sets $option, which is no option"
done

cpack --config "$builds/native/CPackConfig.cmake" -B "$scratch/archive"
mkdir "$scratch/prefix"
tar -xf "$scratch"/archive/*.tar.gz -C "$scratch/prefix" --strip-components=1
"$scratch/prefix/bin/keyfold-spgemm"

downstream "$scratch/prefix/share/doc/Keyfold/example" "$scratch/example" \
  "-DKeyfold_ROOT=$scratch/prefix"
cmake --build "$scratch/example" \
  --target keyfold-example-triangles CMakeFiles/keyfold-spgemm.dir/tool/Operand.cpp.o
"$scratch/example/keyfold-example-triangles"

downstream "$root/cmake/ci/consumer" "$scratch/consumer" "-DKEYFOLD_REPOSITORY=$root" \
  "-DKEYFOLD_COMMIT=$(git -C "$root" rev-parse HEAD)" -DCMAKE_DISABLE_FIND_PACKAGE_{ZLIB,CLI11}=ON
cmake --build "$scratch/consumer"
"$scratch/consumer/consumer"
