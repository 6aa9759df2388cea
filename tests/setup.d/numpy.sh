#!/bin/bash
# Installs NumPy, for PYTHONPATH, to $HIPRUN_TOOLS/numpy (default target/tools/numpy).
# provides: numpy
set -euo pipefail
version=2.4.6
prefix=$(realpath -m "${HIPRUN_TOOLS:-$(dirname "$0")/../../target/tools}/numpy")
[ "$(cat "$prefix/.installed" 2>/dev/null)" != $version ] || exit 0

rm -rf "$prefix"
PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --no-cache-dir \
  --no-compile --only-binary=:all: --target "$prefix" numpy==$version
echo $version >"$prefix/.installed"
