// launch: --grid 4096 --block 256
// Idle lanes: each thread tests one odd number for primality, and most are done after a few divisions.
#include "kit.h"

enum { THREADS = 4096 * 256 };
__device__ u32 primes, finished;

extern "C" __global__ void k() {
  u32 number = 1000001 + 2 * gid();
  u32 divisor = 3;
  while (divisor * divisor <= number && number % divisor != 0) divisor += 2;
  if (divisor * divisor > number) atomicAdd(&primes, 1);
  __threadfence();
  if (atomicAdd(&finished, 1) != THREADS - 1) return;
  __threadfence();
  printf("%u primes\n", atomicLoad(&primes));
}
