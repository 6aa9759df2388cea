// One block of BS threads for each row.
#include <hip/hip_runtime.h>

#ifndef BS
#define BS 256
#endif

template <typename Combine> __device__ float across_block(float value, Combine combine) {
  __shared__ float partial[BS];
  int t = threadIdx.x;
  if (t < BS) partial[t] = value;
  __syncthreads();
  for (int step = BS / 2; step > 0; step /= 2) {
    if (t < step) partial[t] = combine(partial[t], partial[t + step]);
    __syncthreads();
  }
  return partial[0];
}

__global__ void softmax(const float *x, float *y, int width) {
  x += blockIdx.x * width;
  y += blockIdx.x * width;
  int first = threadIdx.x < BS ? threadIdx.x : width;

  float most = -INFINITY;
  for (int i = first; i < width; i += BS) most = fmaxf(most, x[i]);
  most = across_block(most, [](float a, float b) { return fmaxf(a, b); });

  float sum = 0;
  for (int i = first; i < width; i += BS) sum += expf(x[i] - most);
  sum = across_block(sum, [](float a, float b) { return a + b; });

  for (int i = first; i < width; i += BS) y[i] = expf(x[i] - most) / sum;
}
