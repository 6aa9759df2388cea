#!/bin/bash
# build.sh [OUTPUT]: rebuilds shim.bc, which is checked in so that a Rust kernel needs no LLVM tools.
# LLVM reads older bitcode but not newer, so the compiler must be no newer than the oldest rustc's LLVM.
# No processor is named and no pass is run: the kernel's own link does both.
set -euo pipefail
output=$(realpath "${1:-$(dirname "$0")/shim.bc}")
cd "$(dirname "$0")"
clang-19 -target amdgcn-amd-amdhsa -nogpulib -fconvergent-functions -fno-exceptions -fno-ident -fvisibility=hidden \
  -Xclang -mcode-object-version=none -O2 -Xclang -disable-llvm-passes -emit-llvm -c shim.cpp -o "$output"
