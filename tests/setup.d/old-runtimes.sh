#!/bin/bash
# For the full run (HIPRUN_TEST_FULL=1), installs the older HIP runtimes that conda-forge and Debian 12 have.
# They go to old-runtimes/VERSION under $HIPRUN_TOOLS (default target/tools); what is already there is kept.
# provides: older runtimes
set -euo pipefail
[ -n "${HIPRUN_TEST_FULL:-}" ] || exit 0
tools=${HIPRUN_TOOLS:-$(dirname "$0")/../../target/tools}/old-runtimes
mkdir -p "$tools"
cd "$tools"

for version in 6.0.2 6.1.0; do
  [ -e $version/.installed ] || {
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$PWD/$version" hip-runtime-amd=$version
    touch $version/.installed
  }
done

[ -e 5.2.3/.installed ] || {
  mkdir -p 5.2.3
  cd 5.2.3
  apt-get -qq download libamdhip64-5 libamd-comgr2 libhsa-runtime64-1 libhsakmt1 libllvm15 libclang-cpp15
  for package in *.deb; do dpkg-deb --extract "$package" . && rm "$package"; done
  ln -sfn usr/lib/x86_64-linux-gnu lib
  touch .installed
}
