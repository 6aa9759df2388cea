// launch: 258xf32=iota --block 128
// expect: clean
// Odd and even cells are relaxed in turn, in place in global memory.
#include "kit.h"

extern "C" __global__ void k(float *cells) {
  for (u32 sweep = 0; sweep < 4; sweep++) {
    u32 i = 1 + 2 * threadIdx.x + sweep % 2;
    cells[i] = (cells[i - 1] + cells[i + 1]) / 2;
    __syncthreads();
  }
}
