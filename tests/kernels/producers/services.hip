// What HIP's headers and device libraries ask of the host while a kernel runs.
#include <cassert>
#include <hip/hip_runtime.h>

extern "C" __global__ void checked(int limit) {
  if (threadIdx.x == 0) printf("checking %u threads\n", blockDim.x);
  __syncthreads();
  assert(threadIdx.x < limit);
}

extern "C" __global__ void counted() {
  int length = printf("%*s\n", threadIdx.x + 2, "x");
  printf("thread %u printed %d\n", threadIdx.x, length);
}

// Small blocks come from the allocator's slabs; a large one is asked of the host directly.
extern "C" __global__ void allocate(unsigned words) {
  unsigned *block = (unsigned *)malloc(words * sizeof(unsigned));
  if (!block) {
    printf("thread %u got no memory\n", threadIdx.x);
    return;
  }
  for (unsigned i = 0; i < words; i++) block[i] = threadIdx.x + i;
  __syncthreads();
  unsigned sum = 0;
  for (unsigned i = 0; i < words; i++) sum += ((volatile unsigned *)block)[i];
  free(block);
  printf("thread %u sum %u\n", threadIdx.x, sum);
}
