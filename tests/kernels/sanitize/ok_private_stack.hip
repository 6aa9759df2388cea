// launch: 64xu32=iota 64xu32 --block 64
// expect: clean
// A private array is read only as far as it was filled.
#include "kit.h"

extern "C" __global__ void k(const u32 *in, u32 *out) {
  u8 digits[40];
  u32 used = 0;
  for (u32 v = mix(in[threadIdx.x]) >> threadIdx.x % 32; v; v /= 3) digits[used++] = v % 3;
  u32 reversed = 0;
  for (u32 i = 0; i < used; i++) reversed = reversed * 3 + digits[i];
  out[threadIdx.x] = reversed;
}
