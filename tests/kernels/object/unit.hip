// One source file of a library, or one of several objects to link. UNIT is its number.
#include "kit.h"

#define JOIN(a, b) a##b
#define NAME(unit) JOIN(kernel, unit)

// What the host half of a kernel calls.
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);

extern "C" __global__ void NAME(UNIT)() { printf("unit %d, wave %d\n", UNIT, __builtin_amdgcn_wavefrontsize()); }
