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
