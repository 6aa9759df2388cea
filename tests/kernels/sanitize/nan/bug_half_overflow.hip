// launch: 64xf32=iota 64xf16 --block 64
// expect: nan
// A float does not fit in a half.
#include "kit.h"

extern "C" __global__ void k(const float *in, f16 *out) {
  out[threadIdx.x] = in[threadIdx.x] * 2000; // here
}
