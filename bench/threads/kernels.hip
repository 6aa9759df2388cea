// One element for each thread. native.c does the same in plain loops.
#include "kit.h"

#define KERNEL(name) extern "C" __global__ void name(const float *in, float *out, u32 count)
#define PLACE (blockIdx.x * blockDim.x + threadIdx.x)
enum { WIDTH = 4096, BLOCK = 256 };

KERNEL(scale) {
  if (PLACE < count) out[PLACE] = 2 * in[PLACE] + 1;
}

KERNEL(stencil) {
  u32 i = PLACE;
  if (i >= WIDTH && i < count - WIDTH) out[i] = (in[i - WIDTH] + in[i - 1] + in[i] + in[i + 1] + in[i + WIDTH]) * 0.2f;
}

KERNEL(gather) { out[PLACE] = in[PLACE * 2654435761u & (count - 1)]; }

template <class Join> __device__ float of_block(float value, Join join) {
  __shared__ float cells[BLOCK];
  cells[threadIdx.x] = value;
  for (u32 step = BLOCK / 2; step; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) cells[threadIdx.x] = join(cells[threadIdx.x], cells[threadIdx.x + step]);
  }
  __syncthreads();
  float result = cells[0];
  __syncthreads();
  return result;
}

KERNEL(reduction) {
  float sum = of_block(in[PLACE], [](float a, float b) { return a + b; });
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

KERNEL(softmax) {
  float score = in[PLACE] * 0x1p-6f;
  float weight = __builtin_expf(score - of_block(score, [](float a, float b) { return a > b ? a : b; }));
  out[PLACE] = weight / of_block(weight, [](float a, float b) { return a + b; });
}
