// Arguments and memory of every kind that the host hands to a kernel or reads back.
#include "kit.h"

__device__ char word[8] = "word";

extern "C" __global__ void arguments(u8 a, const float *in, i16 b, float *out, double c) {
  DYNAMIC_SHARED(float, staged);
  staged[threadIdx.x] = in[gid()] * a + b + c;
  __syncthreads();
  out[gid()] += staged[blockDim.x - 1 - threadIdx.x];
}

// Under a format that is no constant, a packet holds each string's address.
extern "C" __global__ void strings(const char *argument) {
  word[0] = 'c';
  printf(opaque((const char *)"%s %s %s\n"), "literal", word, argument);
}

__device__ u32 total;

extern "C" __global__ void add(u32 amount) { printf("total %u\n", total += amount); }
