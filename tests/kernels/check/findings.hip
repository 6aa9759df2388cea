// Each kernel `NAME` raises a finding of `hiprun check`, and its near twin `NAME_twin` does not.
#include "kit.h"

#define KERNEL extern "C" __global__ void

__device__ NOINLINE int fib(int n) { return n < 2 ? n : fib(n - 1) * fib(n - 2) + 1; }
__device__ NOINLINE int square(int n) { return n * n; }
KERNEL recursion(int *p) { *p = fib(*p); }
KERNEL recursion_twin(int *p) { *p = square(*p); }

KERNEL indirect(int *p, int (*f)(int)) { *p = f(*p); }

KERNEL variable_array(int *p, int n) {
  volatile int a[n];
  a[p[1]] = 3;
  *p = a[p[2]];
}
KERNEL variable_array_twin(int *p, int n) {
  volatile int a[16];
  a[p[1]] = 3;
  *p = a[p[2]];
}

// The atomic is in a callee, to show that calls are followed.
__device__ NOINLINE void update(float *p, double *q) {
  atomicAdd((KIT_GLOBAL float *)p, 1.0f);
  atomicMax((KIT_GLOBAL double *)q, 1.0);
}
KERNEL float_atomic(float *p, double *q) { update(p, q); }
KERNEL float_atomic_twin(u32 *p, float v) {
  __shared__ float sum;
  atomicAdd(&sum, v);
  u32 old = *p, seen;
  while ((seen = atomicCAS(p, old, as<u32>(as<float>(old) + sum))) != old) old = seen;
}

// Nothing defines this, so the linker makes its address null.
extern "C" __device__ __attribute__((weak)) int absent(int);
KERNEL null_call(int *p) { *p = absent(*p); }
KERNEL null_call_twin(int *p) { *p = absent ? absent(*p) : 0; }

#if defined(__GFX9__) || defined(__GFX10__)
__device__ NOINLINE __attribute__((target("gfx11-insts"))) int newer(int n) { return n + threadIdx.x; }
KERNEL removed(int *p) { *p = newer(*p); }
#else
KERNEL removed(int *p) {}
#endif
KERNEL removed_twin() {}

template <int N> KIT void keep_live(volatile float *p) {
  float v[N];
#pragma unroll
  for (int i = 0; i < N; i++) v[i] = p[threadIdx.x];
#pragma unroll
  for (int i = 0; i < N; i++) p[threadIdx.x] = v[N - 1 - i];
}
KERNEL spills(float *p) { keep_live<280>(p); }
KERNEL spills_twin(float *p) { keep_live<16>(p); }

KERNEL __launch_bounds__(256) bounded(int *p) {
  __shared__ int cells[1024];
  cells[threadIdx.x] = 1;
  __syncthreads();
  *p = cells[*p];
}
