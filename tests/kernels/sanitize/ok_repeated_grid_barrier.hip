// launch: 512xi32=iota 512xi32 1xu32 --grid 4 --block 128
// expect: clean
// Two arrays take turns across the grid, with a barrier from one counter.
#include "kit.h"

extern "C" __global__ void k(int *from, int *to, u32 *arrived) {
  for (u32 round = 1; round <= 5; round++) {
    to[gid()] = from[(gid() + 200) % 512] + 1;
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(arrived, 1);
      while (atomicLoad(arrived) < round * gridDim.x) {}
      __threadfence();
    }
    __syncthreads();
    int *spare = from;
    from = to;
    to = spare;
  }
}
