#include <hip/hip_runtime.h>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void scale(float *x, float by, int n) {
  if (INDEX < n) x[INDEX] *= by;
}

__global__ void copy(const int *from, int *to, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i];
}

// Adds each element's place in C order, from 1.
__global__ void number(int *x, int n) {
  for (int i = 0; i < n; i++) x[i] += i + 1;
}

extern "C" __global__ void copy_bytes(const char *from, char *to, long n) {
  for (long i = 0; i < n; i++) to[i] = from[i];
}

__global__ void overrun(int *x) { x[threadIdx.x] = 7; }  // line of the overrun

__global__ void typed(bool b, signed char c, unsigned short s, int i, unsigned long l, _Float16 h, float f, double d) {
  printf("%d %d %u %d %lu %g %g %g\n", b, c, s, i, l, (double)h, f, d);
}

extern "C" __global__ void untyped(int i, long l, float f, double d) { printf("%d %ld %g %g\n", i, l, f, d); }

struct Pair {
  int *data;
  short count;
  float by;
};

__global__ void by_value(Pair pair, int2 more) {
  for (int i = 0; i < pair.count; i++) pair.data[i] = pair.data[i] * pair.by + more.x + more.y;
}

__global__ void gather(int **rows, int *out) { out[threadIdx.x] = rows[threadIdx.x] ? *rows[threadIdx.x] : -1; }

__global__ void say(const char *text) {
  if (text) printf("%s from %d\n", text, INDEX);  // line of the printf
}

__global__ void shape() { printf("%d %d %d, %d %d %d\n", gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z); }

__global__ void reverse(int *x) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void race(int *x) { *x = blockIdx.x + 1; }  // line of the race

__global__ void positive(int n) {
  printf("checking\n");
  assert(n > 0);
}

// Tells that it has begun, and ends when it is told to.
__global__ void wait_for(int *flag) {
  printf("waiting\n");
  while (!atomicAdd(flag, 0)) {}
}

__global__ void chatter() {
  for (;;) printf("more\n");
}

__device__ __noinline__ int depth(int n) {
  volatile int kept[4] = {n};
  return n ? depth(n - 1) + kept[0] : 0;
}

__global__ void recurse(int *out, int n) { *out = depth(n); }

__device__ int counter[2] = {5, 6};

__global__ void count() { counter[0] += counter[1]; }

namespace tools {
template <typename T, int N> __global__ void fill(T *x) { x[threadIdx.x] = N; }
template __global__ void fill<int, 3>(int *);
}  // namespace tools
