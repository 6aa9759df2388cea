// launch: 256xi32=iota --block 256
// expect: race
// A scan reads its neighbour and overwrites its own element in one step.
#include "kit.h"

extern "C" __global__ void k(int *data) {
  __shared__ int sums[256];
  u32 t = threadIdx.x;
  sums[t] = data[t];
  for (u32 d = 1; d < blockDim.x; d *= 2) {
    __syncthreads();
    int before = t >= d ? sums[t - d] : 0; // here
    sums[t] += before; // here
  }
  data[t] = sums[t];
}
