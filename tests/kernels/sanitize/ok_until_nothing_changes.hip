// launch: 128xi32=iota --block 128
// expect: clean
// A flag that many threads raise is cleared between two barriers.
#include "kit.h"

extern "C" __global__ void k(int *cells) {
  __shared__ bool changed;
  int v = cells[threadIdx.x];
  do {
    __syncthreads();
    changed = false;
    __syncthreads();
    if (v > 50) {
      v -= 25;
      changed = true;
    }
    __syncthreads();
  } while (changed);
  cells[threadIdx.x] = v;
}
