// launch: 256xi32=iota 1xi32 --block 256
// expect: clean
// Threads return as soon as a reduction no longer needs them.
#include "kit.h"

extern "C" __global__ void k(const int *in, int *out) {
  __shared__ int part[256];
  u32 t = threadIdx.x;
  part[t] = in[t];
  for (u32 step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t >= step) return;
    part[t] += part[t + step];
  }
  *out = part[0];
}
