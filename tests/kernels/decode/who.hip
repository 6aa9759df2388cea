// Every line names its own thread, so a label can be checked against the text.
#ifdef HOSTCALL
#include <hip/hip_runtime.h>
#else
#include <hiprun.h>
#endif

static __device__ __attribute__((noinline)) void tell(unsigned block, unsigned thread, unsigned call) {
  printf("%u %u %u line %d %s\n", block, thread, call, __LINE__, "of a function" + thread % 13);
}

extern "C" __global__ void k() {
  unsigned block = blockIdx.x + gridDim.x * blockIdx.y, thread = threadIdx.x + blockDim.x * threadIdx.y;
  printf("%u %u 0 line %d\n", block, thread, __LINE__);
  for (unsigned call = 1; call <= (block + thread) % 3; call++) tell(block, thread, call);
}
