// launch: --grid 64 --block 256
// Scattered loads: each thread follows 8,192 hashed links through its block's table of 256 KiB.
#include "kit.h"

enum { BLOCKS = 64, THREADS = 256, ENTRIES = 65536 };
__device__ u32 tables[BLOCKS][ENTRIES];
__device__ u32 checksum, finished;

extern "C" __global__ void k() {
  u32 *table = tables[blockIdx.x];
  for (u32 i = threadIdx.x; i < ENTRIES; i += THREADS) table[i] = mix(blockIdx.x * ENTRIES + i);
  __syncthreads();
  u32 hash = gid();
  for (u32 i = 0; i < 8192; i++) hash = fold(hash, table[(hash + i) % ENTRIES]);
  atomicAdd(&checksum, hash);
  __threadfence();
  if (atomicAdd(&finished, 1) != BLOCKS * THREADS - 1) return;
  __threadfence();
  printf("checksum %08x\n", atomicLoad(&checksum));
}
