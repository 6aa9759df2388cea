// Kernels that print or change their arguments.
#include "kit.h"

__global__ void typed(i8 a, u16 b, int c, u64 d, float e, double f, bool g, f16 h) {
  printf("%d %u %d %llu %g %g %d %g\n", a, b, c, d, e, f, g, (double)h);
}

extern "C" __global__ void untyped(int a, float b, double c, i64 d) { printf("%d %g %g %lld\n", a, b, c, d); }

struct Point { int x, y, z; };
__global__ void point(Point p) { printf("%d %d %d\n", p.x, p.y, p.z); }

__global__ void text(char *s) {
  if (!s) return (void)printf("null\n");
  printf("[%s]\n", s);
  s[0] = '*';
}

__global__ void scale(float *values, float by) { values[gid()] *= by; }

extern "C" __global__ void scale_c(float *values, float by) { values[gid()] *= by; }

extern "C" __global__ void keep(void *) {}

namespace space {
template <class T> __global__ void echo(T value) { printf("%zu bytes: %g\n", sizeof(T), (double)value); }
template __global__ void echo<int>(int);
template __global__ void echo<double>(double);
} // namespace space

extern "C" __global__ __launch_bounds__(64) void shared() {
  __shared__ u32 fixed[256];
  DYNAMIC_SHARED(u32, dynamic);
  fixed[threadIdx.x] = dynamic[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x == 0) printf("%u\n", fixed[blockDim.x - 1] + dynamic[blockDim.x - 1]);
}
