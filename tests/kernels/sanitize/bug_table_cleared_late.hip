// launch: 256xu32=iota 512xu32 --block 256
// expect: race
// Keys are inserted into a hash table that other waves are still clearing.
#include "kit.h"

extern "C" __global__ void k(const u32 *keys, u32 *out) {
  __shared__ u32 table[512];
  u32 t = threadIdx.x;
  for (u32 i = t; i < 512; i += blockDim.x) table[i] = ~0u; // here
  u32 slot = mix(keys[t]) % 512;
  for (u32 tries = 0; tries < 512; tries++, slot = (slot + 1) % 512)
    if (atomicCAS(&table[slot], ~0u, keys[t]) == ~0u) break; // here
  __syncthreads();
  for (u32 i = t; i < 512; i += blockDim.x) out[i] = table[i];
}
