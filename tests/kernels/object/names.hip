// Kernels whose names and parameter types cover what the demangler and the lookup must handle.
#include "kit.h"

struct Pair { int a; float b; };
template <class T, int N> struct Tile { T v[N]; };

namespace image::filters {
template <class T, int N> __global__ void blur(T *out, Tile<T, N> weights, T scale) { *out = weights.v[N - 1] * scale; }
template __global__ void blur<float, 3>(float *, Tile<float, 3>, float);
template __global__ void blur<double, 2>(double *, Tile<double, 2>, double);
__global__ void fill(u8 *out) { *out = 2; }
} // namespace image::filters

__global__ void fill(const int *__restrict__ in, Pair pair, int (*f)(int, int), u64 *out) { *out = *in + pair.a + !f; }
__global__ void scalars(bool a, char b, u8 c, i16 d, u16 e, int f, u32 g, long h, u64 i, f16 j, __bf16 k, float l, double m) {}
__global__ void twice(int *out) { *out = 1; }
__global__ void twice(float *out) { *out = 1; }
__global__ void nothing() {}
extern "C" __global__ void f(float *out, float value) { *out = value; }
