// launch: --grid 256 --block 32,8
// Neighbouring loads: each block blurs a 64x64 tile of its own 16 times, with a 7x7 stencil.
#include "kit.h"

enum { BLOCKS = 256, SIDE = 64, WIDTH = 7, PITCH = SIDE + WIDTH - 1, THREADS = 256 };
__device__ float tiles[BLOCKS][PITCH * PITCH], blurred[BLOCKS][SIDE * SIDE];
__device__ u32 checksum, finished;

extern "C" __global__ void k() {
  float *in = tiles[blockIdx.x], *out = blurred[blockIdx.x];
  for (u32 i = threadIdx.y * 32 + threadIdx.x; i < PITCH * PITCH; i += THREADS)
    in[i] = mix(blockIdx.x * PITCH * PITCH + i) >> 20;
  __syncthreads();
  u32 hash = 0;
  for (int round = 0; round < 16; round++)
    for (int y = threadIdx.y; y < SIDE; y += 8)
      for (int x = threadIdx.x; x < SIDE; x += 32) {
        float sum = 0;
        for (int down = 0; down < WIDTH; down++)
          for (int across = 0; across < WIDTH; across++)
            sum += in[(y + down) * PITCH + x + across] * (0.25f + round + down * across);
        hash = fold(hash, bits(out[y * SIDE + x] = sum));
      }
  atomicAdd(&checksum, hash);
  __threadfence();
  if (atomicAdd(&finished, 1) != BLOCKS * THREADS - 1) return;
  __threadfence();
  printf("checksum %08x\n", atomicLoad(&checksum));
}
