// launch: 128xf32=1 1xf32 --block 128
// expect: uninitialised
// All 32 partial sums are added, though only four were made.
#include "kit.h"

extern "C" __global__ void k(const float *in, float *out) {
  __shared__ float part[32];
  u32 t = threadIdx.x;
  float v = in[t];
  for (u32 d = 16; d > 0; d /= 2) v += shfl_down(v, d);
  if (lane() == 0) part[t / 32] = v;
  __syncthreads();
  if (t >= 32) return;
  v = part[t];
  for (u32 d = 16; d > 0; d /= 2) v += shfl_down(v, d);
  if (t == 0) atomicAdd(out, v); // here
}
