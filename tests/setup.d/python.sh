#!/bin/bash
# Installs what tests/python/run needs beyond NumPy and Triton, to $HIPRUN_TOOLS (default target/tools).
# provides: pytest
#
#   pytest/   pytest, mypy and ml_dtypes, for PYTHONPATH
#   pytorch/  for the full run (HIPRUN_TEST_FULL=1): a Python of the same release, with PyTorch's CPU build
set -euo pipefail
tools=$(realpath -m "${HIPRUN_TOOLS:-$(dirname "$0")/../../target/tools}")
release=$(python3 -c 'import sys; assert sys.version_info >= (3, 11), "needs Python 3.11"; print(*sys.version_info[:2], sep=".")')
packages=(pytest==9.2.0 mypy==2.5.0)
alone=(ml_dtypes==0.7.0)

pypi() {
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --no-cache-dir \
    --no-compile --only-binary=:all: --target "$tools/pytest" "$@"
}

if [ "$(cat "$tools/pytest/.installed" 2>/dev/null)" != "$release ${packages[*]} ${alone[*]}" ]; then
  rm -rf "$tools/pytest"
  pypi "${packages[@]}"
  pypi --no-deps "${alone[@]}"
  echo "$release ${packages[*]} ${alone[*]}" >"$tools/pytest/.installed"
fi

if [ -n "${HIPRUN_TEST_FULL:-}" ] && [ ! -e "$tools/pytorch/.installed" ]; then
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$tools/pytorch" \
    "python=$release" 'pytorch-cpu>=2.8'
  touch "$tools/pytorch/.installed"
fi
