// A library of KERNELS kernels, `many::scale<0>` and up. Every tenth recurses.
#include "kit.h"

extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);

namespace many {
__device__ NOINLINE int fib(int n) { return n < 2 ? n : fib(n - 1) * fib(n - 2) + 1; }

template <int N> __global__ void scale(float *values, int n) {
  if (gid() < n) values[gid()] *= N % 10 ? N : fib(n);
  if (gid() == 0) printf("kernel %d\n", N);
}

template <class T, T... N> struct All {
  static inline void (*kernels[])(float *, int) = {scale<N>...};
};
void *all = __make_integer_seq<All, int, KERNELS>::kernels;
} // namespace many
