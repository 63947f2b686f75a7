# ./dev lint [FILE...]

source "${BASH_SOURCE[0]%/*}/../setup.sh"
source "${BASH_SOURCE[0]%/*}/../conda.sh"
source "${BASH_SOURCE[0]%/*}/../tidy.sh"

set_up_tests
install_packages clang-format-22 libbenchmark-dev shellcheck jq
once install_peer_headers
# A file that is named needs a command of its own.
batching=-UCMAKE_UNITY_BUILD
(($# == 0)) || batching=-DCMAKE_UNITY_BUILD=OFF
configure lint -march=native -DKeyfold_ENABLE_{EXAMPLES,TESTS,BENCHMARKS}=ON "$batching"
# A test that also runs on the emulated GPU has two commands, and clang-tidy would run both.
database=$builds/lint/once
mkdir -p "$database"
jq 'group_by(.file) | map(min_by(.command | contains("keyfold-lane-tests.dir")))' \
  "$builds/lint/compile_commands.json" >"$database/compile_commands.json"

status=0
if (($# > 0)); then
  files=("$@")
  clang-format-22 --dry-run --Werror "$@" || status=1
else
  cd "$root"
  shellcheck dev .ci/run {cmake,example}/**/*.sh || status=1
  clang-format-22 --dry-run --Werror {src,unit_tests,perf_tests,example,cmake}/**/*.{hpp,cpp} ||
    status=1
  # What this configuration compiles, with the tests in their batches, less what else CMake
  # generates and the emulated GPU's batches that add no file. Headers are checked through them.
  mapfile -t files < <(jq -r '.[].file' "$database/compile_commands.json" |
    grep -vE "/lint/unit_tests/(compile_errors|docs|headers)/|lane-tests.*_(complex|matrices)_")
  # These take the flags of their neighbours, and the peers' headers.
  files+=(perf_tests/spgemm/contenders/{Cusparse,GraphBlas,Mkl}.cpp)
fi
headers=("$deps"/peer-headers/{include{,/suitesparse},targets/*/include})
tidy "$database" "--config-file=$root/.clang-tidy" "${headers[@]/#/--extra-arg=-isystem}" || status=1
exit $status
