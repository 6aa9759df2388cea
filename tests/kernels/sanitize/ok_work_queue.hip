// launch: 1000xi32=iota 1000 1xu32 --grid 3 --block 64
// expect: clean
// Blocks take chunks from a counter until none is left.
#include "kit.h"

extern "C" __global__ void k(int *data, u32 n, u32 *next) {
  __shared__ u32 first;
  while (true) {
    if (threadIdx.x == 0) first = atomicAdd(next, blockDim.x);
    __syncthreads();
    u32 i = first + threadIdx.x;
    if (first >= n) return;
    __syncthreads();
    if (i < n) data[i] *= 2;
  }
}
