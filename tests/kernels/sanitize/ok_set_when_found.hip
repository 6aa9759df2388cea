// launch: 64xi32=iota 64 64xi32 --block 64
// expect: clean
// A variable has a value only when a flag says so.
#include "kit.h"

extern "C" __global__ void k(const int *in, u32 n, int *out) {
  int best;
  bool found = false;
  for (u32 i = 0; i < n; i++)
    if (in[i] % (threadIdx.x + 2) == 40 && (!found || in[i] > best)) {
      best = in[i];
      found = true;
    }
  out[threadIdx.x] = found ? best : -1;
}
