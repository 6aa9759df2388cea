// Kernels whose profiles can be worked out by hand. The transposes take blocks of 32 by 32.
#include "kit.h"

template <int PAD> __device__ void through_lds(const float *in, float *out, int n) {
  __shared__ float tile[32][32 + PAD];
  u32 x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x]; // rows
  __syncthreads();
  out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + x] = tile[x][y]; // columns
}

extern "C" __global__ void conflicts(const float *in, float *out, int n) { through_lds<0>(in, out, n); }
extern "C" __global__ void padded(const float *in, float *out, int n) { through_lds<1>(in, out, n); }

extern "C" __global__ void naive(const float *in, float *out, int n) {
  u32 x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  float v = in[y * n + x];
  out[x * n + y] = v; // scattered
}

extern "C" __global__ void doubles(float *p) {
  p[threadIdx.x] = p[threadIdx.x] * 0.1 + 1.0; // double
}

extern "C" __global__ void private_array(u32 *p) {
  u32 counts[256] = {};
  for (u32 i = 0; i < 64; i++) counts[p[i] * threadIdx.x % 256]++; // scratch
  p[64 + threadIdx.x] = counts[threadIdx.x];
}

extern "C" __global__ void one_in_four(u32 *p) {
  u32 v = p[threadIdx.x];
  if (threadIdx.x % 4 == 0)
    for (u32 i = 0; i < p[64]; i++) v = v * v + i; // divergent
  p[threadIdx.x] = v;
}
