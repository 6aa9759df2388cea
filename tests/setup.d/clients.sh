#!/bin/bash
# Installs other people's HIP clients, which the tests run under `hiprun exec`. For the full run
# (HIPRUN_TEST_FULL=1), also the large ones. They go to $HIPRUN_TOOLS (default target/tools); what is already there is kept.
# provides: clients
#
#   debian-rocm/  Debian's binary rocRAND, and rocPRIM with the HIP 5 headers and device libraries that it needs
#   python/       NumPy and tinygrad, for PYTHONPATH
#   mpi/          MPICH
#   rocsparse/    full run: Debian's binary rocSPARSE, 1.3 GB
#   openmm/       full run: OpenMM and its HIP platform, for PYTHONPATH
set -euo pipefail
tools=${HIPRUN_TOOLS:-$(dirname "$0")/../../target/tools}
mkdir -p "$tools"
tools=$(cd "$tools" && pwd)

# step NAME COMMAND...: runs COMMAND unless an earlier run finished that same command.
step() {
  local name=$1
  shift
  [ "$(cat "$tools/$name/.installed" 2>/dev/null)" != "$*" ] || return 0
  echo "installing $tools/$name" >&2
  rm -rf "${tools:?}/$name"
  "$1" "$tools/$name" "${@:2}"
  echo "$*" >"$tools/$name/.installed"
}

# Unpacks packages without what they depend on, which is AMD's runtime.
debian() {
  mkdir -p "$1"
  if ! apt-cache show "$2" >/dev/null 2>&1; then
    if [ "$(id -u)" = 0 ]; then apt-get update -qq; else sudo apt-get update -qq; fi
  fi
  (cd "$1" && apt-get download -qq "${@:2}")
  for package in "$1"/*.deb; do dpkg -x "$package" "$1" && rm "$package"; done
}

pypi() {
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --no-cache-dir \
    --only-binary=:all: --target "$@"
}

conda_forge() {
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

step debian-rocm debian librocrand1 librocprim-dev libamdhip64-dev rocm-device-libs
step python pypi numpy==2.3.5 tinygrad==0.14.0
step mpi conda_forge mpich=4.1.2
if [ -n "${HIPRUN_TEST_FULL:-}" ]; then
  step rocsparse debian librocsparse0
  step openmm pypi --no-deps openmm==8.6.1 openmm-hip-6==8.6.1
fi
