// launch: 128xu32=iota 16xu8 --block 128
// expect: race
// Threads of two waves set different bits of one byte.
#include "kit.h"

extern "C" __global__ void k(const u32 *in, u8 *bitmap) {
  u32 t = threadIdx.x;
  if (t % 64 < 16) bitmap[t % 64] |= 1 << in[t] / 64; // here
}
