// launch: 64xi32=iota 64xi64 --block 64
// expect: uninitialised
// A constructor leaves one field out.
#include "kit.h"

struct Range { i64 first, end; };

NOINLINE __device__ void start(Range *range, int first) { range->first = first; }

extern "C" __global__ void k(const int *in, i64 *out) {
  __shared__ Range ranges[64];
  u32 t = threadIdx.x;
  start(&ranges[t], in[t]);
  __syncthreads();
  out[t] = ranges[t ^ 1].end - ranges[t ^ 1].first; // here
}
