# What the scripts of tests/setup.d share. They source it, and install under $HIPRUN_TOOLS (default target/tools).
set -euo pipefail
tools=$(realpath -m "${HIPRUN_TOOLS:-$(dirname "${BASH_SOURCE[0]}")/../target/tools}")

# step NAME INSTALLER ARG...: runs `INSTALLER $tools/NAME ARG...`, unless an earlier run finished that same command.
step() {
  local name=$1
  shift
  [ "$(cat "$tools/$name/.installed" 2>/dev/null)" != "$*" ] || return 0
  echo "installing $tools/$name" >&2
  rm -rf "${tools:?}/$name"
  mkdir -p "$(dirname "$tools/$name")"
  "$1" "$tools/$name" "${@:2}"
  echo "$*" >"$tools/$name/.installed"
}

apt_get() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get -qq "$@"
}

# The installers. Each takes a folder, and then packages.

conda_forge() {
  command -v micromamba >/dev/null || { echo "$0: needs micromamba on PATH" >&2; exit 1; }
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

pypi() {
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --no-cache-dir \
    --no-compile --only-binary=:all: --target "$@"
}

# Unpacks packages without what they depend on.
debian() {
  mkdir -p "$1"
  apt-cache show "$2" >/dev/null 2>&1 || apt_get update
  (cd "$1" && apt-get download -qq "${@:2}")
  for package in "$1"/*.deb; do
    dpkg -x "$package" "$1"
    rm "$package"
  done
}
