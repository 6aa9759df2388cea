// launch: 64xf32=iota 64xf32 --block 64
// expect: nan
// Thread 0 divides zero by zero, and the NaN goes through more arithmetic and LDS.
#include "kit.h"

extern "C" __global__ void k(const float *counts, float *out) {
  __shared__ float means[64];
  u32 t = threadIdx.x;
  float sum = counts[t] * 3;
  float mean = sum / counts[t]; // here
  means[t] = mean * mean + 1;
  __syncthreads();
  out[t] = means[63 - t]; // here
}
