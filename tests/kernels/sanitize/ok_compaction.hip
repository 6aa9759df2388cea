// launch: 512xi32=iota 512xi32 1xu32 --grid 2 --block 256
// expect: clean
// Each block gathers its hits in LDS, reserves room, and copies out only as many.
#include "kit.h"

extern "C" __global__ void k(const int *in, int *out, u32 *length) {
  __shared__ int hits[256];
  __shared__ u32 used, first;
  u32 t = threadIdx.x;
  if (t == 0) used = 0;
  __syncthreads();
  if (in[gid()] % 3 == 0) hits[atomicAdd(&used, 1)] = in[gid()];
  __syncthreads();
  if (t == 0) first = atomicAdd(length, used);
  __syncthreads();
  if (t < used) out[first + t] = hits[t];
}
