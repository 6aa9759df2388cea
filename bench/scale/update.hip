// Updates every element of a buffer and adds the results up. Each thread takes every gridItems-th element.
#include "kit.h"

extern "C" __global__ void update(u32 *data, u32 count, u32 *total) {
  __shared__ u32 of_block;
  if (threadIdx.x == 0) of_block = 0;
  __syncthreads();
  u32 sum = 0;
  for (u32 i = gid(); i < count; i += gridItems.x) sum += data[i] = (data[i] + i) * 2654435761u >> 7;
  atomicAdd(&of_block, sum);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, of_block);
}
