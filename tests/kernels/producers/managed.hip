// Managed variables, which kernels reach through pointers that the runtime fills in.
#include <hip/hip_runtime.h>

__managed__ int count = 5;
namespace names {
__managed__ char first[20] = "managed";
}

__device__ __noinline__ int climb(int steps) { return steps ? climb(steps - 1) * 2 + count : 0; }

extern "C" __global__ void bump(int steps) {
  // Clang crashes if printf is given the array itself.
  const char *volatile name = names::first;
  printf("%s %d\n", name, climb(steps));
  count++;
}
