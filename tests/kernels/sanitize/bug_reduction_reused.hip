// launch: 256xf32=iota 256xf32 --block 256
// expect: race
// A second reduction fills the array while waves still read the result of the first.
#include "kit.h"

__device__ float block_sum(float *part, float v) {
  u32 t = threadIdx.x;
  part[t] = v; // here
  __syncthreads();
  for (u32 step = 128; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];
    __syncthreads();
  }
  return part[0]; // here
}

extern "C" __global__ void k(const float *in, float *out) {
  __shared__ float part[256];
  float v = in[threadIdx.x];
  float mean = block_sum(part, v) / 256;
  out[threadIdx.x] = (v - mean) / block_sum(part, (v - mean) * (v - mean));
}
