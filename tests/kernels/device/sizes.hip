// Every lane prints, so whole waves reserve packets of different sizes: small ones, and in the second round up to 420 bytes.
#include <hiprun.h>

#define TEN_TIMES(text) text text text text text text text text text text

extern "C" __global__ void flood() {
  const char *letters = TEN_TIMES(TEN_TIMES("abcd"));
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  printf("%u %s\n", id, letters + 400 - id * 7 % 40);
  printf("%u: %s\n", id, letters + id * 37 % 400);
}
