// launch: 256xi32=iota --block 256
// expect: clean
// Two arrays take turns, so one barrier a step is enough.
#include "kit.h"

extern "C" __global__ void k(int *data) {
  __shared__ int sums[2][256];
  u32 t = threadIdx.x, side = 0;
  sums[0][t] = data[t];
  for (u32 d = 1; d < blockDim.x; d *= 2, side ^= 1) {
    __syncthreads();
    sums[side ^ 1][t] = sums[side][t] + (t >= d ? sums[side][t - d] : 0);
  }
  data[t] = sums[side][t];
}
