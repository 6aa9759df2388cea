// The kernel of the library's examples. Each thread follows the Collatz sequence from its key to 1.
#include <hiprun.h>

__device__ unsigned longest;

// The volatile local keeps the compiler from turning the recursion into a loop.
__device__ unsigned steps(unsigned long long n) {
  volatile unsigned step = 1;
  return n <= 1 ? 0 : steps(n % 2 ? 3 * n + 1 : n / 2) + step;
}

extern "C" __global__ void walk(const unsigned *keys, unsigned *depths) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  depths[i] = steps(keys[i]);
  atomicMax(&longest, depths[i]);
  printf("key %u takes %u steps\n", keys[i], depths[i]);
}
