// launch: 64xf32=iota 64xf32 --block 64
// expect: nan
// The maximum is not subtracted before the exponential.
#include "kit.h"

extern "C" __global__ void k(const float *in, float *out) {
  float weight = __builtin_expf(in[threadIdx.x] * 2); // here
  out[threadIdx.x] = weight * 0.5f; // here
}
