# Packages that Debian lacks, from conda-forge.

source "${BASH_SOURCE[0]%/*}/common.sh"

has_micromamba() { command -v micromamba >/dev/null; }

# conda_install FOLDER ARGUMENT...: makes a new environment in FOLDER.
conda_install() {
  has_micromamba || die "micromamba is needed, to get ${*:2} from conda-forge"
  say "getting ${*:2} from conda-forge"
  rm -rf "$1"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# What clang-tidy needs to read the benchmark's peers.
install_peer_headers() {
  conda_install "$deps/peer-headers" --no-deps mkl-include graphblas libcusparse-dev \
    cuda-{cudart-dev,crt-dev,cccl}_linux-64=13.0
}
