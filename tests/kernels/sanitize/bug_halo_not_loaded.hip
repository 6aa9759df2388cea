// launch: 128xf32=iota 128xf32 --block 128
// expect: uninitialised
// The right halo cell of the tile is never filled.
#include "kit.h"

extern "C" __global__ void k(const float *in, float *out) {
  __shared__ float tile[130];
  u32 t = threadIdx.x;
  tile[t + 1] = in[t];
  if (t == 0) tile[0] = 0;
  __syncthreads();
  out[t] = tile[t] + tile[t + 1] + tile[t + 2]; // here
}
