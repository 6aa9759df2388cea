// Kernels that print much, for ever, or just before they hang.
#include <hiprun.h>

#define KERNEL extern "C" __global__ void
#define TEN "0123456789"
#define HUNDRED TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN
#define THOUSAND HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED

KERNEL lines(unsigned count) {
  for (unsigned i = 0; i < count; i++) printf("%u %u %u\n", blockIdx.x, threadIdx.x, i);
}

KERNEL endless() {
  for (unsigned i = 0;; i++) printf("%u %u %u\n", blockIdx.x, threadIdx.x, i);
}

KERNEL endless_long() {
  for (unsigned i = 0;; i++) printf("%u %u %u %s\n", blockIdx.x, threadIdx.x, i, THOUSAND);
}

// Strings are copied a byte at a time, so many waves are in the middle of a packet at any moment.
KERNEL endless_strings() {
  for (unsigned i = 0;; i++) {
    printf("%u %u %u %s\n", blockIdx.x, threadIdx.x, i, &THOUSAND[1000 - (threadIdx.x + i) % 61]);
  }
}

KERNEL hang(volatile int *flag, const char *text) {
  printf("before the hang: %s\n", text);
  while (!*flag) {}
}

KERNEL fill(int *out, unsigned lines) {
  for (unsigned i = 0; i < lines; i++) printf("line %u\n", i);
  *out = 7;
}
