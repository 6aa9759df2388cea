// A dynamic stack whose fixed part is 4 * WORDS bytes.
#include "kit.h"

__device__ NOINLINE int down(int n) { return n ? down(n - 1) ^ down(n / 2) : 1; }

extern "C" __global__ void k(int n) {
  volatile int large[WORDS];
  large[n] = down(n) + 5;
  printf("%d\n", large[n]);
}
