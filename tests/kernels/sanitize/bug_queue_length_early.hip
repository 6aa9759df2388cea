// launch: 256xi32=iota 256xi32 1xu32 --block 256
// expect: race
// The queue's length is read before all threads have pushed.
#include "kit.h"

extern "C" __global__ void k(const int *in, int *queue, u32 *length) {
  __shared__ u32 used;
  u32 t = threadIdx.x;
  if (t == 0) used = 0;
  __syncthreads();
  if (in[t] % 3 == 0) queue[atomicAdd(&used, 1)] = in[t]; // here
  if (t == 0) *length = used; // here
}
