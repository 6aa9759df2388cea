#!/bin/bash
# Installs NumPy, for PYTHONPATH.
# provides: numpy
source "$(dirname "$0")/../setup.sh"

step numpy pypi numpy==2.4.6
