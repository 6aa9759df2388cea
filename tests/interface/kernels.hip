// What the command lines of command.txt run.
#include <hiprun.h>

#define KERNEL extern "C" __global__ void

KERNEL hello() { printf("thread %u, %s, %f\n", threadIdx.x, "text", 0.5); }
KERNEL same() { printf("not UTF-8: %c\n", 0xff); }
KERNEL store(int *p, int at) { p[at] = 7; }
KERNEL pointer(void *p) {}
KERNEL byte(char) {}
KERNEL half_word(short) {}
KERNEL word(int) {}
KERNEL double_word(long) {}
KERNEL trap() { __builtin_trap(); }
KERNEL call(int (*f)(int), int *p) { *p = f(1); }

KERNEL spin(int *turns) {
  for (;;) atomicAdd(turns, 1);
}

__device__ unsigned descend(unsigned n) {
  volatile unsigned step = 1;
  return n ? descend(n - 1) + step : 0;
}

KERNEL recurse(unsigned n) { printf("%u\n", descend(n)); }

KERNEL deadlock(int *flag) {
  if (threadIdx.x >= 64) while (!__hip_atomic_load(flag, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {}
  __syncthreads();
  flag[0] = 1;
}
