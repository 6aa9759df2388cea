// launch: 63xf16=1 63 63xf16 --block 32
// expect: clean
// Halves are computed in pairs, and the last pair has only one.
#include "kit.h"

typedef f16 pair __attribute__((ext_vector_type(2), may_alias));

extern "C" __global__ void k(const f16 *in, u32 n, f16 *out) {
  __shared__ pair tile[32];
  u32 t = threadIdx.x;
  for (u32 i = t; i < n; i += 32) ((f16 *)tile)[i] = in[i];
  __syncthreads();
  pair v = tile[t] * tile[t] + (f16)1;
  out[2 * t] = v.x;
  if (2 * t + 1 < n) out[2 * t + 1] = v.y;
}
