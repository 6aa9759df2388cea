// launch: 128xi32=iota 128xi32 --block 128
// expect: uninitialised
// Only even threads record an index, and all follow one.
#include "kit.h"

extern "C" __global__ void k(const int *in, int *out) {
  __shared__ u32 picks[128];
  u32 t = threadIdx.x;
  if (in[t] % 2 == 0) picks[t] = 127 - t;
  __syncthreads();
  out[t] = in[picks[t ^ 1]]; // here
}
