// Prints through our own allocator, from two lines and from a function.
#include <hiprun.h>

__device__ __attribute__((noinline)) void detail(unsigned thread) {
  printf("odd %u\n", thread); // prints odd
}

extern "C" __global__ void k() {
  printf("%u %u\n", blockIdx.x, threadIdx.x); // prints all
  if (threadIdx.x % 2) detail(threadIdx.x);
}
