// launch: 512xf32=iota 512 --grid 4 --block 128
// expect: race
// A stencil has a barrier, but reads cells that the next block overwrites.
#include "kit.h"

extern "C" __global__ void k(float *cells, u32 n) {
  u32 i = gid();
  float next = i + 1 < n ? cells[i + 1] : 0; // here
  float own = cells[i];
  __syncthreads();
  cells[i] = (own + next) / 2; // here
}
