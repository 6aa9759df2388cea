#!/bin/bash
# For the full run (HIPRUN_TEST_FULL=1), installs the older HIP runtimes that conda-forge and Debian 12 have.
# provides: older runtimes
source "$(dirname "$0")/../setup.sh"
[ -n "${HIPRUN_TEST_FULL:-}" ] || exit 0

debian_runtime() {
  debian "$@"
  ln -sfn usr/lib/x86_64-linux-gnu "$1/lib"
}

for version in 6.0.2 6.1.0; do
  step old-runtimes/$version conda_forge hip-runtime-amd=$version
done
step old-runtimes/5.2.3 debian_runtime libamdhip64-5 libamd-comgr2 libhsa-runtime64-1 libhsakmt1 libllvm15 libclang-cpp15
