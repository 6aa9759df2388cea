// launch: 16xi32 --block 128
// expect: clean
// A producer and a consumer wave share a ring of four slots in LDS.
#include "kit.h"

KIT u32 acquire(u32 *p) { return __hip_atomic_load(p, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP); }
KIT void release(u32 *p, u32 v) { __hip_atomic_store(p, v, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP); }

extern "C" __global__ void k(int *out) {
  __shared__ int ring[4];
  __shared__ u32 head, tail;
  u32 t = threadIdx.x;
  if (t == 0) head = tail = 0;
  __syncthreads();
  for (u32 i = 0; i < 16 && t == 0; i++) {
    while (i - acquire(&tail) >= 4) __builtin_amdgcn_s_sleep(1);
    ring[i % 4] = i * i;
    release(&head, i + 1);
  }
  for (u32 i = 0; i < 16 && t == 64; i++) {
    while (acquire(&head) <= i) __builtin_amdgcn_s_sleep(1);
    out[i] = ring[i % 4];
    release(&tail, i + 1);
  }
}
