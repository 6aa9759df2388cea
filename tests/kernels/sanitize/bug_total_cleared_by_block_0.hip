// launch: 512xf32=1 1xf32 --grid 4 --block 128
// expect: race
// Block 0 clears the total, and a barrier does not hold the other blocks back.
#include "kit.h"

extern "C" __global__ void k(const float *in, float *total) {
  if (gid() == 0) *total = 0; // here
  __syncthreads();
  atomicAdd(total, in[gid()]); // here
}
