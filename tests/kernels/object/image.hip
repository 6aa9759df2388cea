// Globals that need relocations, a call to inline, a dynamic stack and a printf.
#include "kit.h"

__device__ int counter = 7;
__device__ int zeros[1000];
__device__ int *hidden_pointer = &zeros[3];
__device__ __attribute__((visibility("default"))) int shared_value = 9;
__device__ int *default_pointer = &shared_value + 1;

namespace math {
KIT int triple(int n) { return n * 3 + counter; }
__device__ NOINLINE int walk(int n) { return n < 2 ? triple(n) : walk(n - 1) * walk(n - 2) + 1; }
} // namespace math

extern "C" __global__ void k() { printf("%d \xff\n", math::walk(*hidden_pointer + default_pointer[-1])); }
extern "C" __global__ void flat() { printf("%d \xff\n", counter); }
