// Globals with C++ constructors, whose initializer clang makes a kernel. Needs -fgpu-allow-device-init.
#include "kit.h"

__device__ u32 made;
struct Numbered {
  u32 number;
  __device__ Numbered(const char *name) : number(++made) { printf("construct %s\n", name); }
};
__device__ Numbered first("first"), second("second");

#ifdef WITH_FUNCTION
__device__ __attribute__((constructor)) void construct() { made = 10; }
#endif

extern "C" __global__ void k() { printf("%u %u of %u\n", first.number, second.number, made); }
