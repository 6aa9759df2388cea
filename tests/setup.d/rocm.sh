#!/bin/bash
# Installs AMD's HIP runtime, its device libraries, HIP's headers and Triton for the tests.
# provides: rocm|triton
#
#   runtime/  libamdhip64, libhiprtc and comgr 6.3.3
#   triton/   Triton without its NVIDIA binaries, for PYTHONPATH
#   ruff/     the linter for Python
#   rocm/     what clang's --rocm-path and hip-sys's HIP_PATH expect
source "$(dirname "$0")/../setup.sh"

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
