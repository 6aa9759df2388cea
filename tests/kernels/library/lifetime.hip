// A constructor and a destructor, which the compiler turns into init and fini kernels. Needs -fgpu-allow-device-init.
#include "kit.h"

__device__ u32 value;
__device__ u32 *witness;

__device__ __attribute__((constructor)) void construct() { printf("construct %u\n", value = 7); }
__device__ __attribute__((destructor)) void destroy() {
  printf("destroy %u\n", value);
  if (witness) *witness = value;
}

extern "C" __global__ void k() { printf("run %u\n", ++value); }
