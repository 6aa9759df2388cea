#!/bin/bash
# Times hiprun on a compressed library of 500 and of 5,000 kernels, beside llvm-readelf on its extracted object.
# Needs GNU time, and the clang that tests/run installs. HIPRUN_BIN names a binary to use instead of a release build.
set -euo pipefail
cd "$(dirname "$0")/../../.."
[ -n "${HIPRUN_BIN:-}" ] || cargo build --quiet --release
hiprun=${HIPRUN_BIN:-target/release/hiprun}
out=target/many-kernels
mkdir -p $out

# The best of five runs. `check` finds dynamic stacks, so it exits 4.
measure() {
  local label=$1 start
  shift
  for _ in 1 2 3 4 5; do
    start=${EPOCHREALTIME/[.,]/}
    /usr/bin/time -q -f %M -o $out/memory "$@" >/dev/null || [ $? = 4 ] || { echo "failed: $*" >&2; exit 1; }
    echo $(((${EPOCHREALTIME/[.,]/} - start) / 1000)) $(($(<$out/memory) / 1024))
  done | sort -n | awk -v label="$label" 'NR == 1 { printf "  %-22s %5d ms %5d MiB\n", label, $1, $2 }'
}

for kernels in 500 5000; do
  library=$out/lib$kernels.so
  [ $library -nt tests/kernels/object/many.hip ] ||
    clang-22 -x hip -std=c++17 -nogpulib -nogpuinc -no-hip-rt -mprintf-kind=buffered -O2 -Itests/kernels -DKERNELS=$kernels \
      --offload-arch=gfx942 --offload-compress -fPIC -shared tests/kernels/object/many.hip -o $library
  echo "$kernels kernels"
  measure extract "$hiprun" extract $library -o $out
  measure inspect "$hiprun" inspect $library
  measure "inspect --json" "$hiprun" inspect $library --json
  measure check "$hiprun" -q check $library
  measure "run one kernel" "$hiprun" $library --device emu -k 'scale<499>' 1xf32 1
  measure "llvm-readelf --notes" llvm-readelf-22 --notes $out/lib$kernels.gfx942.co
done
