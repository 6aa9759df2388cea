// launch: 512xf64=iota 4xf64 --grid 2 --block 256
// expect: clean
// Sums of doubles in LDS and global memory, which some targets do by compare-and-swap.
#include "kit.h"

extern "C" __global__ void k(const double *in, double *totals) {
  __shared__ double bins[4];
  u32 t = threadIdx.x;
  if (t < 4) bins[t] = 0;
  __syncthreads();
  atomicAdd(&bins[t % 4], in[gid()]);
  __syncthreads();
  if (t < 4) atomicAdd(&totals[t], bins[t]);
}
