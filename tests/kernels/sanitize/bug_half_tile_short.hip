// launch: 64xf32=iota 64xf16 --block 64 --shared 128
// expect: uninitialised
// Dynamic shared memory of 16-bit floats is filled only half way.
#include "kit.h"

extern "C" __global__ void k(const float *in, f16 *out) {
  DYNAMIC_SHARED(f16, tile);
  u32 t = threadIdx.x;
  if (t < 32) tile[t] = in[t];
  __syncthreads();
  out[t] = tile[63 - t] * (f16)2; // here
}
