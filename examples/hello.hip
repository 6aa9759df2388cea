// hiprun examples/hello.hip --grid 2 --block 4
#include <hiprun.h>

extern "C" __global__ void hello() {
  printf("Hello from thread %u of block %u\n", threadIdx.x, blockIdx.x);
}
