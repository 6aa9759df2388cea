// Kernels for the library's tests of arguments, shapes, globals and stopping.
#include "kit.h"

struct Pair { i32 a; double b; };
__global__ void scalars(i8 a, u16 b, float c, i64 d, bool e, double f, Pair p, int *null) {
  printf("%d %u %g %lld %d %g %d %g %d\n", a, b, c, d, e, f, p.a, p.b, null == nullptr);
}

__global__ void scale(float *data, float by) { data[gid()] *= by; }
__global__ void scale(int *data, int by) { data[gid()] *= by; }

extern "C" __global__ void shape() {
  // Only a kernel that uses dynamic shared memory is told its size.
  DYNAMIC_SHARED(volatile u32, lds);
  lds[0] = 1;
  if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z == 0)
    printf("%u,%u,%u of %u,%u,%u with %u\n", gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z,
           KIT_IMPLICIT(u32)[120 / 4]);
}

extern "C" __global__ __launch_bounds__(64) void bounded(u32 *out) {
  __shared__ volatile u32 fixed[256];
  fixed[threadIdx.x] = threadIdx.x;
  *out = fixed[0];
}

__device__ u32 total = 100;
namespace tables { __constant__ u32 weights[3] = {1, 2, 3}; }
extern "C" __global__ void accumulate() { printf("%u\n", total += tables::weights[0] + tables::weights[2]); }

extern "C" __global__ void lines(u32 count) {
  for (u32 i = 0; i < count; i++) printf("%u.%u\n", gid(), i);
}

extern "C" __global__ void run_time_format(const char *format, const char *text) { printf(format, text); }

__device__ NOINLINE void wait_for(volatile u32 *flag) {
  while (!*flag) {} // spins
}
extern "C" __global__ void spin(u32 *flag) {
  if (gid() == 0) printf("before\n");
  wait_for(flag);
}
