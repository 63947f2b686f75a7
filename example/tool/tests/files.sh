#!/usr/bin/env bash
# files.sh TOOL CASE: the tests that need a shell, for its redirections and pipes.
set -euo pipefail
tool=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# market FIELD LINE...
market() { printf '%s\n' "%%MatrixMarket matrix coordinate $1 general" "${@:2}"; }

# refused PATTERN ARGUMENT...
refused() {
  local status=0
  "$tool" "${@:2}" -o refused.mtx 2>message || status=$?
  cat message
  ((status == 1)) && grep -q "$1" message && [[ ! -e refused.mtx ]]
}

market real '1 1 1' '1 1 3' >a.mtx
market real '1 1 1' '1 1 9' >square.mtx

standard_output() {
  for name in - /dev/stdout /dev/fd/1; do
    "$tool" a.mtx -o "$name" 2>summary | diff square.mtx -
    grep -q '^nnz: 1$' summary
    "$tool" a.mtx -o "$name" >both 2>&1
    diff square.mtx both
  done
  "$tool" - -o - <a.mtx | diff square.mtx -
  [[ ! -e ./- ]]
}

descriptors() {
  echo earlier >log
  "$tool" a.mtx -o /dev/stderr 2>>log >summary
  "$tool" a.mtx -o /dev/fd/7 7>>log >>summary
  cat <(echo earlier) square.mtx square.mtx | diff - log
  [[ $(grep -c '^nnz: 1$' summary) == 2 ]]
}

two_pipes() {
  # Each is more than a pipe and the reader's first block hold.
  awk 'BEGIN { for (i = 0; i < 1000000; ++i) print "1 1 1" }' >entries
  market real '1 1 1000000' | cat - entries >long.mtx
  mkfifo first second
  timeout 60 bash -c 'cat long.mtx >first && cat long.mtx >second' &
  timeout 60 "$tool" first second -o - | diff <(market real '1 1 1' '1 1 1e+12') -
}

large_integers() {
  market integer '1 1 1' '1 1 2147483649' >large.mtx
  "$tool" large.mtx -o - | diff <(market integer '1 1 1' '1 1 4611686022722355201') -
  market integer '1 2 2' '1 1 9007199254740992' '1 2 1' >row.mtx
  market pattern '2 1 2' '1 1' '2 1' >ones.mtx
  "$tool" row.mtx ones.mtx -o - | diff <(market integer '1 1 1' '1 1 9007199254740993') -
  "$tool" large.mtx a.mtx -o - | diff <(market real '1 1 1' '1 1 6442450947') -

  market integer '1 1 1' '1 1 -3037000500' >past.mtx
  refused 'row 1 of the product may reach 2^63' past.mtx
  market integer '2 1 2' '1 1 2147483649' '2 1 2147483649' >column.mtx
  refused 'may reach 2^63' column.mtx --transpose-a
  market integer '1 1 1' '1 1 9007199254740993' >odd.mtx
  refused 'odd.mtx: the value 9007199254740993 would be rounded' a.mtx odd.mtx
}

"$2"
