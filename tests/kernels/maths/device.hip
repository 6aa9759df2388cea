// Each thread takes a row x, y, z, n and writes every function's value to its own row of 64 results.
#include <hip/hip_runtime.h>

template <class T> __device__ void evaluate(const T *inputs, T *results) {
  unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  T x = inputs[row * 4], y = inputs[row * 4 + 1], z = inputs[row * 4 + 2], *result = results + row * 64;
  int n = inputs[row * 4 + 3], exponent;
#define EXACT(name, value) *result++ = value;
#define WITHIN(name, ulps, ...) EXACT(name, CALL(name, __VA_ARGS__))
#include "functions.h"
}

extern "C" __global__ void f32(const float *inputs, float *results) { evaluate(inputs, results); }
extern "C" __global__ void f64(const double *inputs, double *results) { evaluate(inputs, results); }
