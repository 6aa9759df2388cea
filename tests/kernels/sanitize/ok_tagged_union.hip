// launch: 128xi32=iota 128xf64 --block 128
// expect: clean
// Only the member that the tag names is written, and the union is copied whole.
#include "kit.h"

struct Value {
  bool is_wide;
  union { double wide; i16 narrow; };
};

extern "C" __global__ void k(const int *in, double *out) {
  __shared__ Value values[128];
  u32 t = threadIdx.x;
  values[t].is_wide = in[t] % 2;
  if (in[t] % 2) values[t].wide = in[t] * 0.5;
  else values[t].narrow = in[t];
  __syncthreads();
  Value v = values[127 - t];
  out[t] = v.is_wide ? v.wide : v.narrow;
}
