// launch: 64xf32=inf 64xf32 --block 64
// expect: clean
// Infinities that are inputs or constants are passed on.
#include "kit.h"

extern "C" __global__ void k(const float *in, float *out) {
  out[threadIdx.x] = threadIdx.x % 2 ? in[threadIdx.x] * 2 + 1 : -__builtin_inff();
}
