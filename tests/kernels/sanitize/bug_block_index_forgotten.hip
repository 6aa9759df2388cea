// launch: 256xf64=iota 128xf64 --grid 2 --block 128
// expect: race
// Both blocks write the same elements.
#include "kit.h"

extern "C" __global__ void k(const double *in, double *out) {
  out[threadIdx.x] = in[gid()] * 2; // here
}
