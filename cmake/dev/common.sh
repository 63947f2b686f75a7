# What every script behind ./dev starts from. Standard output is left to the program being run.

set -euo pipefail
shopt -s inherit_errexit globstar nullglob

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
deps=$root/.deps
builds=${KEYFOLD_BUILD_DIR:-$root/build}
warnings=(-Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual)
# shellcheck disable=SC2034 # Catch2 uses __COUNTER__, which Clang takes for an extension.
allow_counter=-Wno-c2y-extensions
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

say() { echo "dev: $*" >&2; }

die() {
  say "$@"
  exit 1
}

# once STEP: calls the function STEP unless it has run to its end before.
once() {
  [[ ! -e $deps/done/$1 ]] || return 0
  mkdir -p "$deps/done"
  "$1"
  touch "$deps/done/$1"
}

# configure NAME FLAGS [CMAKE_OPTION...]: configures the build folder NAME, with warnings, the
# compiler FLAGS and the caller's CXXFLAGS. Only warnings and errors are shown.
configure() {
  cmake -S "$root" -B "$builds/$1" -G Ninja --toolchain "$deps/toolchain.cmake" \
    -Wno-unused-cli -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    "-DCMAKE_CXX_FLAGS=${warnings[*]} $2 ${CXXFLAGS:-}" "${@:3}" >/dev/null
}

# build NAME TARGET...
build() { cmake --build "$builds/$1" --target "${@:2}" >&2; }

# for_each_file COMMAND...: runs `COMMAND... FILE` side by side for each of the array `files`, and
# fails at the end if any run did.
for_each_file() {
  # shellcheck disable=SC2016,SC2154 # the inner shell expands it; the caller sets files
  printf '%s\0' "${files[@]}" | xargs -0 -n 1 -P "$CMAKE_BUILD_PARALLEL_LEVEL" \
    bash -c '"$@" && echo "ok in ${SECONDS}s: ${*: -1}" || { echo "FAILED: ${*: -1}"; exit 1; }' - "$@"
}
