// KERNELS kernels with template names, of which every tenth prints and every fiftieth recurses. UNIT tells one
// source file of the library from the others.
#include "hiprun.h"

// What the host half of a kernel calls.
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);

namespace library {

static __device__ __attribute__((noinline)) int fib(int n) { return n < 2 ? n : fib(n - 1) * fib(n - 2) + 1; }

template <int N> __global__ void scale(float *values, int count) {
  float sum = 0;
#pragma nounroll
  for (int i = threadIdx.x; i < count; i += blockDim.x) sum += values[i] * N;
  if (N % 50 == 1) sum += fib(count);
  if (N % 10 == 0) printf("kernel %d\n", N);
  values[threadIdx.x] = sum;
}

template <class T, T... N> struct Instances {
  static inline void (*all[])(float *, int) = {scale<UNIT * KERNELS + N>...};
};
[[gnu::used]] static auto *instances = __make_integer_seq<Instances, int, KERNELS>::all;

}  // namespace library
