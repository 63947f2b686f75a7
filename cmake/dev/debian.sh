# Debian packages: installed from the system's own release, or unpacked from a newer one.

source "${BASH_SOURCE[0]%/*}/common.sh"

has_apt() { command -v apt-get >/dev/null; }

is_debian() { grep -qsx ID=debian /etc/os-release; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages PACKAGE...: installs those that are missing. Without apt it does nothing,
# and the step that needs one names it.
install_packages() {
  has_apt || return 0
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "installing ${missing[*]}"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# The mirror that this system takes its release from.
debian_mirror() {
  # shellcheck disable=SC2016 # apt expands it
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p
}

# A new system has no package lists yet.
update_if_new() { [[ $(debian_mirror) ]] || as_root apt-get update -qq >&2; }

# suite_apt SUITE COMMAND ARGUMENT...: runs apt-get or apt-cache on SUITE alone, with lists of its
# own, so that the system's sources and packages stay as they are.
suite_apt() {
  local state=$deps/apt/$1
  "$2" -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=- \
    -o "Dir::State::Lists=$state/lists" -o "Dir::State::Status=$state/status" \
    -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)" \
    -o Acquire::Languages=none -o Acquire::Retries=3 "${@:3}"
}

# open_suite SUITE: gets the current package list of SUITE, for the functions below.
open_suite() {
  local state=$deps/apt/$1 keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  update_if_new
  [[ $(debian_mirror) ]] || die "apt has no Debian mirror among its sources"
  mkdir -p "$state/lists/partial" "$state/cache"
  touch "$state/status"
  echo "deb [signed-by=$keyring] $(debian_mirror) $1 main" >"$state/sources.list"
  suite_apt "$1" apt-get update -qq --error-on=any >&2
}

# runtime_of SUITE PACKAGE PATTERN: the dependencies of PACKAGE that match PATTERN. The name of a
# library's runtime package changes with its version.
runtime_of() {
  suite_apt "$1" apt-cache depends "$2" |
    awk -v name="$3" '$1 == "Depends:" && $2 ~ name { print $2 }'
}

# unpack_packages SUITE FOLDER PACKAGE...: unpacks the packages, without their dependencies.
unpack_packages() {
  local archive archives=$deps/apt/$1/archives
  say "unpacking ${*:3} from Debian $1"
  rm -rf "$archives"
  mkdir -p "$archives" "$2"
  (cd "$archives" && suite_apt "$1" apt-get download -qq "${@:3}" >&2)
  for archive in "$archives"/*.deb; do dpkg -x "$archive" "$2"; done
  rm -r "$archives"
}
