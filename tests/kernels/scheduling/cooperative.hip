#include <hip/hip_runtime.h>

// What cooperative_groups::this_grid().sync() calls.
extern "C" __device__ void __ockl_grid_sync();

// Passes each block's number one block down in each of three rounds.
__global__ void rotate(unsigned *cells) {
  unsigned value = blockIdx.x;
  for (int round = 0; round < 3; round++) {
    if (threadIdx.x == 0) cells[blockIdx.x] = value;
    __ockl_grid_sync();
    value = cells[(blockIdx.x + 1) % gridDim.x];
    __ockl_grid_sync();
  }
  if (threadIdx.x == blockDim.x - 1) cells[blockIdx.x] = value;
}

__global__ void one_block_leaves(unsigned *cells) {
  if (blockIdx.x == 1) return;
  __ockl_grid_sync();
  cells[0] = 1;
}
