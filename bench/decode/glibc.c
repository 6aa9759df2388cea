// glibc WORKLOAD COUNT: prints the lines of kernels.hip with the C library.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workloads.h"

#define OFFER(name)                                 \
  if (!strcmp(argv[1], #name)) {                    \
    for (unsigned n = 0; n < count; n++) name(n);   \
    return 0;                                       \
  }

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  unsigned count = strtoul(argv[2], NULL, 10);
  static char buffer[1 << 16];
  setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
  OFFER(mixed) OFFER(integers) OFFER(strings) OFFER(general) OFFER(exponent)
  return 2;
}
