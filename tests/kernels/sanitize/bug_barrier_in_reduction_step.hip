// launch: 256xi32=iota 1xi32 --block 256
// expect: barrier
// The barrier of a tree reduction is inside the test for which threads add.
#include "kit.h"

extern "C" __global__ void k(const int *in, int *out) {
  __shared__ int part[256];
  u32 t = threadIdx.x;
  part[t] = in[t];
  __syncthreads();
  for (u32 step = blockDim.x / 2; step > 0; step /= 2)
    if (t < step) {
      part[t] += part[t + step];
      __syncthreads(); // here
    }
  out[0] = part[0];
}
