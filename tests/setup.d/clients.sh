#!/bin/bash
# Installs other people's HIP clients, which the tests run under `hiprun exec`. For the full run
# (HIPRUN_TEST_FULL=1), also the large ones.
# provides: clients
#
#   debian-rocm/  Debian's binary rocRAND, and rocPRIM with the HIP 5 headers and device libraries that it needs
#   python/       NumPy and tinygrad, for PYTHONPATH
#   mpi/          MPICH
#   rocsparse/    full run: Debian's binary rocSPARSE, 1.3 GB
#   openmm/       full run: OpenMM and its HIP platform, for PYTHONPATH
source "$(dirname "$0")/../setup.sh"

step debian-rocm debian librocrand1 librocprim-dev libamdhip64-dev rocm-device-libs
step python pypi numpy==2.3.5 tinygrad==0.14.0
step mpi conda_forge mpich=4.1.2
if [ -n "${HIPRUN_TEST_FULL:-}" ]; then
  step rocsparse debian librocsparse0
  step openmm pypi --no-deps openmm==8.6.1 openmm-hip-6==8.6.1
fi
