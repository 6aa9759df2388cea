// launch: 32x32xf32=iota 32x32xf32=iota 32x32xf32 32 --grid 2,2 --block 16,16
// expect: race
// The next tile is loaded while other waves still multiply the last one.
#include "kit.h"

extern "C" __global__ void k(const float *a, const float *b, float *c, u32 n) {
  __shared__ float left[16][16], right[16][16];
  u32 x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float sum = 0;
  for (u32 first = 0; first < n; first += 16) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column]; // here
    __syncthreads();
    for (u32 i = 0; i < 16; i++) sum += left[y][i] * right[i][x]; // here
  }
  c[row * n + column] = sum;
}
