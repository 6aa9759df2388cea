// launch: 128xi32=iota 1xi32 --block 128
// expect: uninitialised
// A flag is only ever raised, and nobody raises it.
#include "kit.h"

extern "C" __global__ void k(const int *in, int *out) {
  __shared__ int found;
  if (in[threadIdx.x] < 0) found = in[threadIdx.x];
  __syncthreads();
  if (found) atomicAdd(out, 1); // here
}
