#!/bin/bash
# Installs what tests/python/run needs beyond NumPy and Triton.
# provides: pytest
#
#   pytest/   pytest, mypy and ml_dtypes, for PYTHONPATH
#   pytorch/  for the full run (HIPRUN_TEST_FULL=1): a Python of the same release, with PyTorch's CPU build
source "$(dirname "$0")/../setup.sh"
release=$(python3 -c 'import sys; assert sys.version_info >= (3, 11), "needs Python 3.11"; print(*sys.version_info[:2], sep=".")')

# test_tools FOLDER RELEASE ML_DTYPES PACKAGE...: with Python's RELEASE among the words, another one installs again.
test_tools() {
  pypi "$1" "${@:4}"
  # It would bring a second NumPy.
  pypi "$1" --no-deps "$3"
}

step pytest test_tools "$release" ml_dtypes==0.7.0 pytest==9.2.0 mypy==2.5.0
if [ -n "${HIPRUN_TEST_FULL:-}" ]; then
  step pytorch conda_forge "python=$release" 'pytorch-cpu>=2.8'
fi
