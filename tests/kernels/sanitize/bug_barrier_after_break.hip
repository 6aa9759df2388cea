// launch: 128xi32=iota 128xi32 --block 128
// expect: barrier
// Threads leave a loop with a barrier when their own value is small enough.
#include "kit.h"

extern "C" __global__ void k(const int *in, int *out) {
  __shared__ int tile[128];
  u32 t = threadIdx.x;
  int v = in[t];
  while (v > 20) {
    tile[t] = v / 2;
    __syncthreads(); // here
    v = tile[t];
  }
  out[t] = v;
}
