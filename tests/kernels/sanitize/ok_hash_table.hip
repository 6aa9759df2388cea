// launch: 256xu32=iota 256xu32 --block 256
// expect: clean
// A slot is peeked at, claimed by compare-and-swap, and then given a value.
#include "kit.h"

extern "C" __global__ void k(const u32 *keys, u32 *out) {
  __shared__ u32 table[512], values[512];
  u32 t = threadIdx.x, key = keys[t];
  for (u32 i = t; i < 512; i += blockDim.x) table[i] = ~0u;
  __syncthreads();
  u32 slot = mix(key) % 512;
  while (atomicLoad(&table[slot]) != ~0u || atomicCAS(&table[slot], ~0u, key) != ~0u) slot = (slot + 1) % 512;
  values[slot] = t;
  __syncthreads();
  for (slot = mix(key ^ 1) % 512; table[slot] != (key ^ 1);) slot = (slot + 1) % 512;
  out[t] = values[slot];
}
