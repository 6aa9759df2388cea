// launch: 1xu32 128xf32 --grid 6 --block 128
// expect: clean
// One thread takes the lock, the whole block works under it, and another thread frees it.
#include "kit.h"

extern "C" __global__ void k(u32 *lock, float *totals) {
  u32 t = threadIdx.x;
  if (t == 0)
    while (atomicCAS(lock, 0u, 1u) != 0) {}
  __syncthreads();
  __threadfence();
  totals[(t + blockIdx.x * 64) % 128] += t;
  __threadfence();
  __syncthreads();
  if (t == 127) atomicExch(lock, 0);
}
