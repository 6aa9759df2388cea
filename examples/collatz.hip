// A recursive kernel, whose stack hiprun measures: hiprun examples/collatz.hip 25 --block 4
#include <hiprun.h>

struct Walk {
  unsigned steps;
  unsigned long long highest;
};

__device__ Walk walk(unsigned long long n) {
  if (n <= 1) return {0, n};
  Walk rest = walk(n % 2 ? 3 * n + 1 : n / 2);
  return {rest.steps + 1, max(n, rest.highest)};
}

extern "C" __global__ void collatz(unsigned first) {
  unsigned start = first + blockIdx.x * blockDim.x + threadIdx.x;
  Walk result = walk(start);
  printf("%u reaches 1 in %u steps, by way of %llu\n", start, result.steps, result.highest);
}
