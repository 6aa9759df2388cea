// launch: --grid 256 --block 256
// Little but scattered loads: each thread multiplies a sparse row of 16 entries with a vector, 200 times.
#include "kit.h"

enum { BLOCKS = 256, THREADS = 256, ENTRIES = 16 };
__device__ float vectors[BLOCKS][THREADS], values[BLOCKS * THREADS][ENTRIES];
__device__ u32 columns[BLOCKS * THREADS][ENTRIES];
__device__ u32 checksum, finished;

extern "C" __global__ void k() {
  float *vector = vectors[blockIdx.x];
  u32 row = gid();
  vector[threadIdx.x] = mix(row) % 100;
  for (u32 i = 0; i < ENTRIES; i++) {
    columns[row][i] = mix(row * ENTRIES + i) % THREADS;
    values[row][i] = i;
  }
  __syncthreads();
  float sum = 0;
  for (u32 round = 0; round < 200; round++) {
    sum *= 0.5f;
    for (u32 i = 0; i < ENTRIES; i++) sum += values[row][i] * vector[columns[row][i] ^ round];
  }
  atomicAdd(&checksum, bits(sum));
  __threadfence();
  if (atomicAdd(&finished, 1) != BLOCKS * THREADS - 1) return;
  __threadfence();
  printf("checksum %08x\n", atomicLoad(&checksum));
}
