#!/bin/bash
# rebuild.sh [OUTPUT]: rebuilds the checked-in hello.co from hello.hip, for gfx942. Environment: CLANG (clang-22).
set -euo pipefail
cd "$(dirname "$0")/.."
"${CLANG:-clang-22}" -x hip --cuda-device-only -nogpulib -nogpuinc -fuse-cuid=none -mprintf-kind=buffered \
  -mcode-object-version=5 -O2 -gline-tables-only -fdebug-compilation-dir=. -Idevice/include --offload-arch=gfx942 \
  --no-gpu-bundle-output examples/hello.hip -o "${1:-examples/hello.co}"
