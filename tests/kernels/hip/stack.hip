// A stack that grows with the argument, and a kernel that needs none.
#include "kit.h"

__device__ NOINLINE u32 descend(u32 depth) {
  volatile u32 frame[20];
  frame[depth % 20] = depth;
  u32 below = depth ? descend(depth - 1) : 0;
  return below + frame[depth % 20];
}

extern "C" __global__ void recurse(u32 depth) { printf("sum %u\n", descend(depth)); }

extern "C" __global__ void flat() { printf("flat\n"); }
