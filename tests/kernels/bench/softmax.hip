// launch: --grid 64 --block 256
// Exponentials and divisions: each thread takes the softmax of 64 scores, at 64 temperatures.
// The last places of expf differ between libraries, so only the mean weight of the best score is printed.
#include "kit.h"

enum { BLOCKS = 64, THREADS = 256, SCORES = 64, ROUNDS = 64 };
__device__ float scores[BLOCKS][SCORES][THREADS], weights[BLOCKS][SCORES][THREADS];
__device__ u64 total;
__device__ u32 finished;

extern "C" __global__ void k() {
  auto in = scores[blockIdx.x], out = weights[blockIdx.x];
  u32 own = threadIdx.x;
  for (u32 i = 0; i < SCORES; i++) in[i][own] = (int)mix(gid() * SCORES + i) * 0x1p-29f;
  float best = 0;
  for (u32 round = 1; round <= ROUNDS; round++) {
    float peak = in[0][own], sum = 0, largest = 0;
    for (u32 i = 1; i < SCORES; i++) peak = in[i][own] > peak ? in[i][own] : peak;
    for (u32 i = 0; i < SCORES; i++) sum += out[i][own] = __builtin_expf((in[i][own] - peak) * round * 0.0625f);
    for (u32 i = 0; i < SCORES; i++) {
      float weight = out[i][own] /= sum;
      largest = weight > largest ? weight : largest;
    }
    best += largest;
  }
  atomicAdd(&total, (u32)(best * 65536));
  __threadfence();
  if (atomicAdd(&finished, 1) != BLOCKS * THREADS - 1) return;
  __threadfence();
  printf("mean %.4f\n", atomicLoad(&total) / 65536.0 / ROUNDS / BLOCKS / THREADS);
}
