// launch: 256xi32=iota 1xi32 --block 256
// expect: race
// The first thread of each 64 tests and updates the largest value in two steps.
#include "kit.h"

extern "C" __global__ void k(const int *in, int *out) {
  __shared__ int largest;
  u32 t = threadIdx.x;
  if (t == 0) largest = -1;
  __syncthreads();
  if (t % 64 == 0 && in[t] > largest) largest = in[t]; // here
  __syncthreads();
  if (t == 0) *out = largest;
}
