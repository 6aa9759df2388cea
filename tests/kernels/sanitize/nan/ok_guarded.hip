// launch: 64xf32=iota 64xf32 --block 64
// expect: clean
// Divisions, roots and logarithms make NaNs inside, or are computed and then not chosen.
#include "kit.h"

extern "C" __global__ void k(const float *in, float *out) {
  float v = in[threadIdx.x];
  float ratio = v != 0 ? 1 / v : 0;
  float root = v > 3 ? __builtin_sqrtf(v - 3) : 0;
  float sigmoid = 1 / (1 + __builtin_expf(v * 4));
  out[threadIdx.x] = ratio + root + sigmoid + v / 7 + __builtin_fmaxf(__builtin_logf(v), -100);
}
