// launch: --grid 64 --block 256
// Sums: each block adds up 16,384 floats with 512 weights, first in each thread and then in a tree in LDS.
#include "kit.h"

enum { BLOCKS = 64, THREADS = 256, COUNT = 16384 };
__device__ float values[BLOCKS][COUNT];
__device__ u32 checksum, finished;

extern "C" __global__ void k() {
  __shared__ float sums[THREADS];
  float *in = values[blockIdx.x];
  u32 own = threadIdx.x, hash = 0;
  for (u32 i = own; i < COUNT; i += THREADS) in[i] = mix(blockIdx.x * COUNT + i) >> 20;
  for (u32 round = 0; round < 512; round += 8) {
    float sum = 0;
    for (u32 part = round; part < round + 8; part++)
      for (u32 i = own; i < COUNT; i += THREADS) sum += in[i] * (1 + part * 0.125f);
    sums[own] = sum;
    for (u32 step = THREADS / 2; step; step /= 2) {
      __syncthreads();
      if (own < step) sums[own] += sums[own + step];
    }
    if (own == 0) hash = fold(hash, bits(sums[0]));
    __syncthreads();
  }
  atomicAdd(&checksum, hash);
  __threadfence();
  if (atomicAdd(&finished, 1) != BLOCKS * THREADS - 1) return;
  __threadfence();
  printf("checksum %08x\n", atomicLoad(&checksum));
}
