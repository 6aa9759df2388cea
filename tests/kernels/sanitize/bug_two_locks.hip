// launch: 2xu32 1xi32 --grid 4 --block 64
// expect: race
// Odd and even blocks guard one counter with different locks.
#include "kit.h"

extern "C" __global__ void k(u32 *locks, int *counter) {
  if (threadIdx.x != 0) return;
  u32 *lock = &locks[blockIdx.x % 2];
  while (atomicCAS(lock, 0u, 1u) != 0) {}
  __threadfence();
  *counter += 1; // here
  __threadfence();
  atomicExch(lock, 0);
}
