// launch: 200xf32=iota 200 1xu32 --block 256
// expect: clean
// A tree over a tile that is partly filled looks only at the filled part.
#include "kit.h"

extern "C" __global__ void k(const float *in, u32 n, u32 *out) {
  __shared__ float best[256];
  __shared__ u32 where[256];
  u32 t = threadIdx.x;
  if (t < n) {
    best[t] = in[t];
    where[t] = t;
  }
  for (u32 step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (t < step && t + step < n && best[t + step] > best[t]) {
      best[t] = best[t + step];
      where[t] = where[t + step];
    }
  }
  if (t == 0) *out = where[0];
}
