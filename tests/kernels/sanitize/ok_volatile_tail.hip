// launch: 256xf32=1 1xf32 --block 256
// expect: clean
// The classic unrolled end of a reduction, through a volatile pointer.
#include "kit.h"

extern "C" __global__ void k(const float *in, float *out) {
  __shared__ float part[256];
  u32 t = threadIdx.x;
  part[t] = in[t];
  __syncthreads();
  for (u32 step = 128; step > 32; step /= 2) {
    if (t < step) part[t] += part[t + step];
    __syncthreads();
  }
  volatile float *shared = part;
  if (t < 32)
    for (u32 step = 32; step > 0; step /= 2) shared[t] = shared[t] + shared[t + step];
  if (t == 0) *out = part[0];
}
