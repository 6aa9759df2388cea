// launch: 128xi32=iota 128xi32=uninit --block 128
// expect: uninitialised
// The sums are added to a buffer that nothing has written.
#include "kit.h"

extern "C" __global__ void k(const int *in, int *sums) {
  sums[threadIdx.x] += in[threadIdx.x]; // here
}
