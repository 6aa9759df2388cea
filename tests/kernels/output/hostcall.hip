// HIP's default printf, for which a wave waits until the host has answered.
#include <hip/hip_runtime.h>

#define TEN "0123456789"
#define HUNDRED TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN
#define THOUSAND HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED

extern "C" __global__ void lines(unsigned count) {
  for (unsigned i = 0; i < count; i++) printf("%u %u %u\n", blockIdx.x, threadIdx.x, i);
}

extern "C" __global__ void steps(unsigned count) {
  for (unsigned i = 0; i < count; i++) {
    if (threadIdx.x == 0) printf("0 0 %u %s\n", i, THOUSAND);
    __syncthreads();
  }
}

extern "C" __global__ void trap() {
  printf("before\n");
  __builtin_trap();
}

extern "C" __global__ void hang(volatile int *flag) {
  printf("before\n");
  while (!*flag) {}
}
