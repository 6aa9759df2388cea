// Each kernel is one call of printf.
#include <hip/hip_runtime.h>

extern "C" __global__ void equal_sizes() { printf("thread %u of block %u\n", threadIdx.x, blockIdx.x); }

extern "C" __global__ void mixed_sizes() {
  printf("thread %u: %s\n", threadIdx.x, &"a rather long line of words"[threadIdx.x % 27]);
}

extern "C" __global__ void one_lane() {
  if (threadIdx.x == 0) printf("block %u\n", blockIdx.x);
}
