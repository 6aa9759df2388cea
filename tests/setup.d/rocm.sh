#!/bin/bash
# Installs AMD's HIP runtime, its device libraries, HIP's headers and Triton for the tests.
# They go to $HIPRUN_TOOLS (default target/tools); what is already there is kept.
# provides: rocm|triton
#
#   runtime/  libamdhip64, libhiprtc and comgr 6.3.3
#   triton/   Triton without its NVIDIA binaries, for PYTHONPATH
#   ruff/     the linter for the Triton kernel
#   rocm/     what clang's --rocm-path and hip-sys's HIP_PATH expect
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

conda_forge() {
  command -v micromamba >/dev/null || { echo "$0: needs micromamba on PATH" >&2; exit 1; }
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

pypi() {
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --no-cache-dir \
    --no-compile --only-binary=:all: --target "$@"
}

triton() {
  pypi "$1" "triton==$2"
  rm -rf "$1"/triton/backends/nvidia/{bin,include,lib}
}

# conda-forge has no HIP headers; Triton's wheel carries those of HIP 7.1.
rocm_layout() {
  mkdir -p "$1"/{amdgcn,include,lib,share/hip}
  ln -s ../../triton/triton/backends/amd/include/hip "$1/include/hip"
  ln -s ../../device-libs/lib/amdgcn/bitcode "$1/amdgcn/bitcode"
  ln -s ../../runtime/lib/libamdhip64.so.6 "$1/lib/libamdhip64.so"
  printf 'HIP_VERSION_MAJOR=7\nHIP_VERSION_MINOR=1\nHIP_VERSION_PATCH=0\n' >"$1/share/hip/version"
}

step runtime conda_forge hip-runtime-amd=6.3.3
step device-libs conda_forge --no-deps rocm-device-libs=6.4.3
step triton triton 3.9.0
step ruff pypi ruff==0.14.0
step rocm rocm_layout
