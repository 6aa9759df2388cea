// One kernel for each thing that a fault can name. Tests find lines by their closing comments.
#include "kit.h"

extern "C" __global__ void past_argument(const u32 *in, u32 *out) {
  if (gid() == 0) printf("before\n");
  out[gid()] = in[0]; // stores past
}

extern "C" __global__ void before_argument(const u32 *in, u32 *out) { *out = in[(int)gid() - 2]; }

__device__ u32 table[4];
extern "C" __global__ void past_global(u32 index) { table[index + gid()] = 1; }

extern "C" __global__ void past_lds(u32 index) {
  DYNAMIC_SHARED(volatile u32, lds);
  lds[index] = 1;
}

__device__ NOINLINE u32 descend(u32 depth, u32 *out) {
  volatile u32 frame[16];
  frame[depth % 16] = depth;
  if (depth == 0) return *out; // loads at the bottom
  return descend(depth - 1, out) + frame[depth % 16]; // recurses
}
extern "C" __global__ void deep(u32 depth, u32 *out) { *out = descend(depth, out); }

extern "C" __global__ void one_is_deep(u32 thread, u32 *out) { *out = descend(gid() == thread ? 1000 : 1, out); }

extern "C" __global__ void call(void (*function)()) { function(); }

extern "C" __global__ void trap() {
  if (gid() >= 70) __builtin_trap(); // traps
}

// Claims a packet as printf("%d %d\n", 1, 2) would, and traps before its last argument.
extern "C" __global__ void half_packet(u64 hash) {
  printf("%d %d\n", 3, 4);
  auto *packet = (KIT_GLOBAL volatile u32 *)__printf_alloc(28);
  packet[0] = 28 << 2 | 2;
  packet[1] = hash;
  packet[2] = hash >> 32;
  packet[3] = 1;
  packet[4] = 0;
  printf("%d %d\n", 5, 6);
  __builtin_trap();
}
