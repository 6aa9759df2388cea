// The same calls as in rust/src/lib.rs, lowered by clang.
#include <hiprun.h>

__device__ const char *const WORDS = "a rather long line of words";

__device__ void print_calls() {
  unsigned id = threadIdx.x;
  printf("no arguments: 100%%\n");
  printf("%d %u %#x %hhd %hu %c\n", -2 - (int)id, ~0u, id, (signed char)-3, (unsigned short)65535, 'x');
  printf("%lld %llu %zx\n", -__LONG_LONG_MAX__ - 1, ~0ull, (size_t)id + 255);
  printf("%f %.3e %g %a\n", 0.1f + id, -1234.5678, 1e-9, 1.5);
  printf("[%*d] [%.*f] [%p]\n", 6, 42, 2, 2.0 / 3.0, (void *)0x1000);
  printf("%s|%s|%s|%s|%d\n", "", "seven..", "eight...", WORDS + id + 2, true);
  printf("n16\n");
}

extern "C" __global__ void packets(char *out) {
  auto *start = (volatile char *)__printf_alloc(0);
  print_calls();
  for (auto *end = (volatile char *)__printf_alloc(0); start < end;) *out++ = *start++;
}

extern "C" __global__ void flood() {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned round = 0; round < id % 4; round++) printf("%u %u %s\n", id, round, WORDS + (id * 7 + round) % 27);
}
