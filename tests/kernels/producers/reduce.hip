// An ordinary HIP kernel, for clang with HIP's headers and for hiprtc. Blocks have 128 threads.
#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

__device__ const char *const parity[] = {"even", "odd"};

extern "C" __global__ void reduce(const int *values, int *total, float scale) {
  __shared__ int sums[4];
  int sum = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int step = 16; step; step /= 2) sum += __shfl_down(sum, step, 32);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x % 50 == 0) printf("thread %u.%03u is %-4s|\n", blockIdx.x, threadIdx.x, parity[threadIdx.x / 50 % 2]);
  if (threadIdx.x) return;
  sum = sums[0] + sums[1] + sums[2] + sums[3];
  atomicAdd(total, sum);
  printf("block %u of %u: sum %d, root %.3f, %s\n", blockIdx.x, gridDim.x, sum, sqrtf(sum * scale),
         "a string that is longer than the fifty-six bytes of one hostcall packet");
}
