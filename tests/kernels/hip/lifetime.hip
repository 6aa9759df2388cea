// A global whose constructor and destructor print.
#include "kit.h"

__device__ u32 value;

__device__ __attribute__((constructor)) void construct() { printf("constructed as %u\n", value = 40); }
__device__ __attribute__((destructor)) void destroy() { printf("destroyed as %u\n", value); }

extern "C" __global__ void k() { value += 2; }
