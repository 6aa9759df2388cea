// launch: 64xf64=iota 64xf64 --block 64
// expect: nan
// A variance comes out negative.
#include "kit.h"

extern "C" __global__ void k(const double *in, double *out) {
  double variance = in[threadIdx.x] - 3;
  double deviation = __builtin_sqrt(variance); // here
  out[threadIdx.x] = deviation + 1; // here
}
