// Kernels that print and then end, most of them badly.
#include "kit.h"

KIT void greet() {
  printf("thread %u was here\n", threadIdx.x);
  __syncthreads();
}

extern "C" __global__ void end_well() {
  greet();
}

extern "C" __global__ void fault() {
  greet();
  *(volatile u32 *)opaque(0x1234ull) = 1;
}

extern "C" __global__ void trap() {
  greet();
  __builtin_trap();
}

extern "C" __global__ void spin() {
  greet();
  while (opaque(true)) __builtin_amdgcn_s_sleep(10);
}
