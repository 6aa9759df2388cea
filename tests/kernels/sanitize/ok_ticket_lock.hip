// launch: 2xu32 1xi64 --grid 8 --block 128
// expect: clean
// A lock of two counters, released by an atomic whose result is not used.
#include "kit.h"

extern "C" __global__ void k(u32 *lock, i64 *balance) {
  if (threadIdx.x % 64 != 0) return;
  u32 mine = atomicAdd(&lock[0], 1);
  while (atomicLoad(&lock[1]) != mine) __builtin_amdgcn_s_sleep(1);
  __threadfence();
  *balance = *balance * 3 + gid();
  __threadfence();
  atomicAdd(&lock[1], 1);
}
